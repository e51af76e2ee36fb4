import { expect, it, vi } from "vitest";
import { LoginNeeded } from "../../../src/features/mail/accounts.ts";
import { checkAccount } from "../../../src/features/mail/connect.ts";
import * as imap from "../../../src/features/mail/imap.ts";
import * as smtp from "../../../src/features/mail/smtp.ts";

const asAnn = async (user: string) => user === "ann" || Promise.reject(new LoginNeeded("Refused."));

const check = (address: string) => checkAccount({} as never, { address, password: "secret" }, {} as never);

it("tries the part before the @ on both servers, only for a provider that may want it", async () => {
  vi.spyOn(imap, "withImap").mockImplementation((_, { imapUser }: any) => asAnn(imapUser));
  vi.spyOn(smtp, "checkSmtp").mockImplementation(async (_, { user }: any) => {
    await asAnn(user);
  });
  expect((await check("ann@web.de")).settings).toMatchObject({ user: "ann", imapUser: "ann" });
  await expect(check("ann@gmx.de")).rejects.toThrow("Refused.");
});

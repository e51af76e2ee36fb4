import { useEffect, useRef, useState } from "preact/hooks";
import { capitalised } from "../../../lib/text.ts";
import { type Answer, call, reloadPage, useLoaded } from "../api.ts";
import { copy } from "../clipboard.ts";
import { Form } from "../forms.tsx";
import { Badge, Card, Once, Row, Rows } from "../parts.tsx";

type Needs = Answer<"needs">;
type Skill = { id: string };

const pathOf = (id: string, what: string) => `skills/${encodeURIComponent(id)}/${what}`;

export function SkillSetup({ id, close }: Skill & { close: () => void }) {
  const loaded = useLoaded<"needs">(pathOf(id, "needs"), () => 5000);
  const closer = useRef<HTMLButtonElement>(null);
  useEffect(() => closer.current?.closest("section")?.querySelector("h2")?.focus(), []);
  const [review, setReview] = useState<"reading" | "done" | "failed">("reading");
  useEffect(() => {
    void call<"review">("POST", pathOf(id, "review"), {}, { patient: true })
      .catch(() => ({ reviewed: false }))
      .then(({ reviewed }) => reloadPage().then(() => setReview(reviewed ? "done" : "failed")));
  }, [id]);
  const aside = (
    <button type="button" ref={closer} onClick={close}>
      Close
    </button>
  );
  const empty =
    loaded.data?.status === "invalid" ? `${id} cannot be read. Its row below says why.` : `${id} lacks nothing.`;
  return (
    <Card title={`Set up ${id}`} aside={aside}>
      {review !== "done" && (
        <p class="muted" role="status">
          {review === "reading"
            ? "The model is reading the skill, and may find more."
            : "The model could not read the skill this time, so this may be incomplete."}
        </p>
      )}
      <Once loaded={loaded}>
        {(data) => (
          <Rows empty={review === "reading" ? "Nothing so far." : empty}>
            {[
              ...(data.packages.length > 0 ? [<Packages key="packages" id={id} {...data} />] : []),
              ...data.needs
                .filter(({ kind }) => kind !== "package")
                .map((need) => <Need key={`${need.kind} ${need.name}`} id={id} {...need} />),
            ]}
          </Rows>
        )}
      </Once>
    </Card>
  );
}

const Urgency = ({ required, optional }: { required: boolean; optional?: boolean }) =>
  required ? <Badge tone="warn">required</Badge> : <Badge>{optional ? "for some jobs" : "may be needed"}</Badge>;

function Packages({ id, packages, needs, seal }: Skill & Needs) {
  async function install() {
    const { installed, failed } = await call<"setUp">("POST", pathOf(id, "setup"), { seal }, { patient: true });
    const done = installed.length > 0 ? [`Installed ${installed.join(", ")} for ${id}.`] : [];
    if (failed.length === 0) return done[0] ?? "The packages are there already.";
    const reasons = failed.map(({ name, why }) => `${name} could not be installed: ${why.trim().split("\n").at(-1)}`);
    throw new Error([...done, ...reasons].join("\n"));
  }
  const required = needs.some((need) => need.kind === "package" && need.required);
  const actions = [{ label: "Install packages", primary: true, run: install }];
  return (
    <Row title="Packages" badges={<Urgency required={required} />} actions={actions}>
      <p class="muted">{packages.map(({ spec, manager }) => `${spec} (${manager})`).join(", ")}</p>
      <small>They are others' code, installed for this skill alone. That can take minutes.</small>
    </Row>
  );
}

function Need({ id, name, kind, required, optional, remedy, command }: Skill & Needs["needs"][number]) {
  const give = (value?: string) =>
    call("POST", pathOf(id, "grants"), { name, value }).then(() => `${id} now has ${name}.`);
  const actions = [
    (kind === "grant" || kind === "login") && { label: "Grant", run: () => give() },
    !!command && {
      label: "Copy command",
      run: () => copy(command).then(() => "Copied. Run it where Bellhop is installed."),
    },
  ];
  const about = {
    grant: "It is set on this machine, and the skill gets it only if you grant it.",
    login: "A login on this machine. If you grant it, the skill can act as you there.",
    variable: "The model never sees it. Take it back under Connections.",
    file: "A file that the skill reads. The model is not shown its keys. Take it back under Connections.",
  };
  const form = (kind === "variable" || kind === "file") && (
    <Form button="Save" submit={({ value }) => give(value)}>
      {kind === "file" ? (
        <textarea
          name="value"
          aria-label={`Content of ${name}`}
          placeholder="Its content"
          spellcheck={false}
          required
        />
      ) : (
        <input
          type="password"
          name="value"
          aria-label={`Value of ${name}`}
          placeholder="Its value"
          autocomplete="off"
          required
        />
      )}
    </Form>
  );
  return (
    <Row title={name} badges={<Urgency required={required} optional={optional} />} actions={actions} below={form}>
      <p class="muted">{kind in about ? about[kind as keyof typeof about] : capitalised(remedy)}</p>
    </Row>
  );
}

import { sql } from "kysely";
import type { Actor } from "../core/caller.ts";
import type { Config } from "../core/settings.ts";
import { type Db, type Store } from "../core/store.ts";
import { type Clock, DAY } from "../lib/clock.ts";
import { WallClock } from "../lib/zones.ts";
import { ChatRefusal, type Text, t } from "../locales/text.ts";
import type { Use } from "../model/model.ts";
import { prepared } from "../store/prepared.ts";
import type { People } from "./people.ts";
import { costOf, dollars } from "./prices.ts";
import type { PeopleTables } from "./tables.ts";

export const EVERYONE = "*";
export const GUESTS = "*guests";
export const COUNTS = ["calls", "input", "output", "cache_read", "cache_write", "cost"] as const;

export type UsageRow = PeopleTables["usage"];
export type Counts = Record<(typeof COUNTS)[number], number>;
export const NO_COUNTS: Counts = { calls: 0, input: 0, output: 0, cache_read: 0, cache_write: 0, cost: 0 };
export type Payer = Pick<Actor, "id" | "role">;

const add = prepared((db, row: UsageRow) => {
  const { day, person, calls, input, output, cache_read, cache_write, cost } = row;
  const sums = COUNTS.map((name) => [name, sql`${sql.ref(`usage.${name}`)} + ${sql.ref(`excluded.${name}`)}`]);
  return db
    .insertInto("usage")
    .values({ day, person, calls, input, output, cache_read, cache_write, cost })
    .onConflict((conflict) => conflict.columns(["day", "person"]).doUpdateSet(Object.fromEntries(sums)));
});

const selectCosts = prepared((db, { day, person }: { day: string; person: string }) =>
  db.selectFrom("usage").select(["person", "cost"]).where("day", "=", day).where("person", "in", [person, EVERYONE]),
);

/** Counts what the model costs, and says when a day's budget is spent. A day runs in the home's zone. */
export class Meter {
  readonly #config: Config;
  readonly #clock: Clock;
  readonly #people: People;
  readonly #wall = new WallClock();

  constructor(config: Config, clock: Clock, people: People) {
    this.#config = config;
    this.#clock = clock;
    this.#people = people;
  }

  /** What one model call comes to. */
  countsOf(use: Use): Counts {
    const { usage } = use;
    return {
      calls: 1,
      input: usage.input,
      output: usage.output,
      cache_read: usage.cacheRead,
      cache_write: usage.cacheWrite,
      cost: costOf(use, this.#config.prices),
    };
  }

  async record(db: Db, payer: Payer, counts: Counts): Promise<void> {
    for (const person of [accountFor(payer), EVERYONE]) await add(db, { ...counts, day: this.day(), person });
  }

  /**
   * Counts a call to a service that is not billed by the token, before it is made. Refuses if a budget is spent.
   * The function that it returns corrects the price, once the service has refused the call or named its size.
   */
  async charge(store: Store, payer: Payer, dollars: number): Promise<(actual: number) => Promise<void>> {
    const book = (db: Db, calls: number, cost: number) => this.record(db, payer, { ...NO_COUNTS, calls, cost });
    const estimate = Math.round(dollars * 1e6);
    await store.transaction(async ({ db }) => {
      // This locks the rows, so that each of several parallel calls sees what those before it have booked.
      await book(db, 1, 0);
      const spent = await this.spent(db, payer);
      if (spent) throw new ChatRefusal(spent);
      await book(db, 0, estimate);
    });
    return (actual) => store.transaction(({ db }) => book(db, 0, Math.round(actual * 1e6) - estimate));
  }

  async merge(db: Db, from: string, into: string): Promise<void> {
    const rows = await db.deleteFrom("usage").where("person", "=", from).returningAll().execute();
    for (const row of rows) await add(db, { ...row, person: into });
  }

  /** What to tell the payer, if a budget that they draw on is spent. */
  async spent(db: Db, payer: Payer): Promise<Text | undefined> {
    const { rows } = await selectCosts(db, { day: this.day(), person: accountFor(payer) });
    const budgets = [
      {
        person: accountFor(payer),
        key: payer.role === "guest" ? "budget.guestsSpent" : "budget.ownSpent",
        limit: this.limitFor(payer),
      },
      { person: EVERYONE, key: "budget.overallSpent", limit: this.#config.budgets.total * 1e6 },
    ] as const;
    const over = budgets.find(({ person, limit }) => (rows.find((row) => row.person === person)?.cost ?? 0) >= limit);
    return over && t(over.key, { limit: dollars(over.limit), zone: this.#zone });
  }

  limitFor(payer: Payer): number {
    return this.#config.budgets[payer.role === "guest" ? "guests" : "person"] * 1e6;
  }

  /** Newest day first. */
  recent(db: Db, days: number, payer?: Payer): Promise<UsageRow[]> {
    const query = db.selectFrom("usage").selectAll().where("day", ">", this.day(days));
    return (payer ? query.where("person", "=", accountFor(payer)) : query)
      .orderBy("day", "desc")
      .orderBy("person")
      .execute();
  }

  day(daysAgo = 0): string {
    return this.#wall.day(this.#clock.now() - daysAgo * DAY, this.#zone);
  }

  get #zone(): string {
    return this.#people.defaultZone ?? "UTC";
  }
}

function accountFor({ id, role }: Payer): string {
  return role === "guest" ? GUESTS : id;
}

import type { Database, Statement } from "better-sqlite3";
import {
  type CompiledQuery,
  type DatabaseConnection,
  Kysely,
  type LimitNode,
  type QueryResult,
  SqliteAdapter,
  SqliteIntrospector,
  SqliteQueryCompiler,
} from "kysely";
import type { Db } from "../../core/store.ts";

const CACHED_STATEMENTS = 300;

/** Runs queries on one connection, and keeps their statements: Kysely's own driver prepares each afresh. */
export class Statements {
  readonly #database: Database;
  readonly #cache = new Map<string, Statement>();

  constructor(database: Database) {
    this.#database = database;
  }

  run<Row>(sql: string, parameters: readonly unknown[] = []): QueryResult<Row> {
    const statement = this.#cache.get(sql) ?? this.#prepare(sql);
    if (statement.reader) return { rows: statement.all(parameters) as Row[] };
    return { rows: [], numAffectedRows: BigInt(statement.run(parameters).changes) };
  }

  #prepare(sql: string): Statement {
    if (this.#cache.size >= CACHED_STATEMENTS) this.#cache.clear();
    const statement = this.#database.prepare(sql);
    this.#cache.set(sql, statement);
    return statement;
  }
}

/** SQLite plans a statement anew on each run if its limit is a bare parameter, which takes ten times as long as the run. */
class QueryCompiler extends SqliteQueryCompiler {
  protected override visitLimit(node: LimitNode): void {
    super.visitLimit(node);
    this.append(" + 0");
  }
}

export function kyselyOver(executeQuery: <Row>(query: CompiledQuery) => Promise<QueryResult<Row>>): Db {
  const unsupported = () => {
    throw new Error("Use Store.transaction, and page through rows instead of streaming them");
  };
  const connection: DatabaseConnection = { executeQuery, streamQuery: unsupported };
  const nothing = async () => {};
  return new Kysely({
    dialect: {
      createAdapter: () => new SqliteAdapter(),
      createQueryCompiler: () => new QueryCompiler(),
      createIntrospector: (db) => new SqliteIntrospector(db),
      createDriver: () => ({
        init: nothing,
        acquireConnection: async () => connection,
        releaseConnection: nothing,
        beginTransaction: unsupported,
        commitTransaction: unsupported,
        rollbackTransaction: unsupported,
        destroy: nothing,
      }),
    },
  });
}

import { type Document, isMap, isNode, isPair, isScalar, LineCounter, parseDocument, type Scalar, visit } from "yaml";
import type * as z from "zod";
import type { Home } from "../../core/home.ts";
import type { Config } from "../../core/settings.ts";
import type { Environment } from "../../lib/config/environment.ts";
import { expand } from "../../lib/config/variables.ts";
import { messageOf, Refusal } from "../../lib/errors.ts";
import { isSecretName, type Secrets } from "../../lib/secrets.ts";
import { readTextFile } from "../../lib/text-file.ts";
import { keyVariableOf } from "../../model/service.ts";
import { PLATFORMS } from "../platforms.ts";
import { configSchema } from "./schema.ts";

const MAX_LENGTH = 1_000_000;

interface Mistake {
  offset: number;
  message: string;
}

/** Reads `config.yml`, or refuses with file, line and remedy. Every secret in it is added to `secrets`. */
export async function loadConfig(home: Home, env: Environment, secrets: Secrets): Promise<Config> {
  const written = readTextFile(home.configFile) ?? "";
  if (written.length > MAX_LENGTH)
    throw new Refusal(`${home.configFile} is over 1 MB. Check that it is the right file.`);
  const source = written.includes('"mcpServers"')
    ? (await import("./pasted-servers.ts")).withPastedServers(written)
    : written;
  const lineCounter = new LineCounter();
  const refuse = (mistakes: Mistake[]) => {
    const lines = mistakes.map(({ offset, message }) => {
      return `${home.configFile}:${lineCounter.linePos(offset).line}: ${secrets.mask(message)}`;
    });
    return new Refusal(lines.join("\n"));
  };

  // Every scalar stays text, so that a long id is never rounded.
  const document = parseDocument(source, {
    lineCounter,
    schema: "failsafe",
    customTags: ["null"],
    prettyErrors: false,
  });
  const [broken] = document.errors;
  if (broken)
    throw refuse([{ offset: broken.pos[0], message: `${broken.message}. Check the indentation and quotes.` }]);
  const mistakes = substitute(document, source, env, secrets);
  if (mistakes.length > 0) throw refuse(mistakes);

  let values: unknown;
  try {
    values = withoutBlanks(document.toJS());
  } catch (error) {
    throw refuse([{ offset: 0, message: `${messageOf(error)}. Put values that start with * in quotes.` }]);
  }
  const result = configSchema.safeParse(values ?? {});
  if (!result.success) {
    const { explain } = await import("./explain.ts");
    const found = result.error.issues.flatMap(explain);
    throw refuse(found.map(({ path, message }) => ({ offset: offsetOf(document, path), message })));
  }
  const config = withDefaultsFrom(env, result.data as Config);
  addSecrets(config, secrets);
  return config;
}

function substitute(document: Document, source: string, env: Environment, secrets: Secrets): Mistake[] {
  const mistakes: Mistake[] = [];
  const lookup = (name: string) => {
    secrets.addVariable(name, env[name]);
    return env[name];
  };
  visit(document, {
    Scalar(role, node, path) {
      if (role === "key") return;
      const pair = path.findLast(isPair);
      const key = isScalar(pair?.key) ? String(pair.key.value) : "";
      const offset = node.range?.[0] ?? 0;
      // To YAML a lone tilde is nothing.
      if (node.source === "~" && (key === "args" || key === "cwd")) node.value = "~";
      try {
        refuseMisread(node, key, source);
        if (typeof node.value === "string") node.value = expand(node.value, lookup);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        mistakes.push({ offset, message: error.message });
      }
    },
  });
  return mistakes;
}

/** Values that are valid YAML, but not for what their writer meant. */
function refuseMisread({ value, tag, anchor, type, range }: Scalar, key: string, source: string): void {
  const [start = 0, end = 0] = range ?? [];
  const isComment = !value && isSecretName(key) && /^ *#[^\s#]+ *(\n|$)/.test(source.slice(end, end + 500));
  if (isComment || (tag && !tag.startsWith("tag:")) || (anchor && !value))
    throw new Refusal(
      `${key}: YAML does not read a value that starts with #, ! or & as text. Put it in single quotes.`,
    );
  if (type === "QUOTE_DOUBLE" && /^"[A-Za-z]:\\(?!\\)/.test(source.slice(start, end)))
    throw new Refusal(`${key}: in double quotes a backslash is an escape. Put the path in single quotes.`);
}

/** A key with nothing after it means the same as no key. An empty argument is still an argument. */
function withoutBlanks(value: unknown, key?: string): unknown {
  if (value === null || (typeof value === "string" && value.trim() === "")) return undefined;
  if (Array.isArray(value))
    return value
      .map((item) => (key === "args" ? (item ?? undefined) : withoutBlanks(item)))
      .filter((item) => item !== undefined);
  if (typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([name, each]) => [name, withoutBlanks(each, name)]));
}

function offsetOf(document: Document, path: z.core.$ZodIssue["path"]): number {
  if (path.length === 0) return 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && key.value === path.at(-1))?.key
    : document.getIn(path, true);
  return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(document, path.slice(0, -1));
}

function withDefaultsFrom(env: Environment, config: Config): Config {
  const variable = (name: string) => env[name]?.trim() || undefined;
  if (config.model.provider === "anthropic") {
    config.model.api_key ??= variable("ANTHROPIC_API_KEY");
    config.model.base_url ??= variable("ANTHROPIC_BASE_URL");
  }
  for (const provider of [config.model, ...Object.values(config.providers)])
    provider.api_key ??= variable(keyVariableOf(provider) ?? "");
  for (const { name, token } of PLATFORMS) {
    const section = config.channels[name];
    if (section) section.token ??= variable(token.variable);
  }
  return config;
}

const withoutScheme = (value: string) => value.replace(/^(Bearer|Basic) /, "");

function addSecrets(section: object, secrets: Secrets): void {
  for (const [key, value] of Object.entries(section)) {
    if (typeof value === "object" && value !== null) addSecrets(value, secrets);
    else if (typeof value !== "string") continue;
    else if (/^authorization$/i.test(key)) secrets.add(withoutScheme(value));
    else if (isSecretName(key)) secrets.addVariable(key, withoutScheme(value));
    else if (URL.canParse(value)) secrets.add(new URL(value).password);
  }
}

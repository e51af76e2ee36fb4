import { UsageRecorder } from "../../access/usage-recorder.ts";
import type { Caller } from "../../core/caller.ts";
import type { ToolUseBlock } from "../../core/message.ts";
import type { Tx } from "../../core/store.ts";
import type { Tool } from "../../core/tool.ts";
import type { WallClock } from "../../lib/zones.ts";
import { localize } from "../../locales/localize.ts";
import { ChatRefusal, joined, type Text, t } from "../../locales/text.ts";
import { textBlocks } from "../../model/history.ts";
import { type LoopEnding, runLoop } from "../../model/loop.ts";
import { type Model, ModelFailure, type ModelResponse, type Progress, promptTokens } from "../../model/model.ts";
import { logRetriedFailure } from "../../store/errors.ts";
import { type OpenEvent, Superseded } from "../../store/inbox.ts";
import type { Lease } from "../../store/lanes.ts";
import { dropNotes } from "../../store/notes.ts";
import { directCall } from "../../tools/definitions.ts";
import { type ExecutorDeps, ToolExecutor, type TurnContext } from "../../tools/executor.ts";
import { resultBlock } from "../../tools/outcome.ts";
import { callName } from "../../tools/steps.ts";
import { modelOf } from "../model-choice.ts";
import { Allowance } from "./allowance.ts";
import type { CachePlanner } from "./cache-planner.ts";
import { abandonTurn, type EndingDeps, endTurn, GO_ON, joinsTurn, saidIn, type TurnEvents } from "./ending.ts";
import { announceDelay, type Delay } from "./outage.ts";
import type { ProgressIndicator } from "./progress-indicator.ts";
import { closeFence, replyText } from "./reply-text.ts";
import type { Transcript } from "./transcript.ts";
import { TurnInput, type TurnInputDeps } from "./turn-input.ts";

export type TurnDeps = TurnInputDeps & ExecutorDeps & EndingDeps;

const noticeOf = (ending: LoopEnding): Text =>
  ending === "answered" || ending === "waiting" ? "" : t(`turn.${ending}`);

export interface TurnParts {
  lease: Lease;
  events: TurnEvents;
  caller: Caller;
  model: Model;
  tools: Map<string, Tool>;
  transcript: Transcript;
  indicator: ProgressIndicator;
  wall: WallClock;
  planner: CachePlanner;
}

/** One turn, from its first message to its reply. Each step is stored before the next can have an effect. */
export class Turn {
  readonly #deps: TurnDeps;
  readonly #parts: TurnParts;
  readonly #context: TurnContext;
  readonly #executor: ToolExecutor;
  readonly #beganAt: number;
  #input: TurnInput | undefined;
  /** Those that the turn has shown the model, to be dropped when that is stored. */
  readonly #notes: number[] = [];
  #running: boolean;
  #untrusted = false;
  #imagesUnseen = false;
  readonly #allowance: Allowance;
  readonly #usage: UsageRecorder;

  constructor(deps: TurnDeps, parts: TurnParts) {
    const { events, lease, transcript } = parts;
    const [{ id, work, state }] = events;
    this.#deps = deps;
    this.#parts = parts;
    this.#beganAt = deps.clock.now();
    this.#usage = new UsageRecorder(deps, parts.caller.actor);
    this.#running = state === "running";
    this.#context = {
      turn: id,
      conversation: transcript.id,
      origin: work.origin,
      messageId: events.flatMap((event) => (event.work.type === "message" ? event.work.messageId : [])).at(-1),
      backgroundRun: work.type === "background" ? work.backgroundRun : undefined,
      state: transcript.state,
      signal: lease.signal,
      tainted: () => transcript.tainted || (this.#input?.tainted ?? false),
      said: () => this.#said(),
      exchanges: () => transcript.exchanges(),
      transaction: (write) =>
        this.#usage.commit(lease, async (tx) => {
          await deps.inbox.claim(tx, events, this.#running ? "running" : "waiting");
          return write(tx);
        }),
    };
    this.#allowance = new Allowance(
      transcript,
      deps.config.model.max_steps,
      this.#context.backgroundRun?.job,
      deps.clock,
    );
    this.#executor = new ToolExecutor(deps, parts.tools, this.#context);
  }

  run(): Promise<void> {
    // A turn that was stopped, edited or broken has used the model all the same.
    return this.#run().finally(() => this.#usage.flush());
  }

  async #run(): Promise<void> {
    const { transcript, events, caller, wall } = this.#parts;
    if (!transcript.opened) {
      const input = new TurnInput(this.#deps, caller, { context: this.#context, executor: this.#executor, wall });
      this.#input = input;
      await input.build(events, transcript.isFirstTurn);
      if (input.empty)
        return this.#commit((tx) =>
          endTurn(this.#deps, tx, events, { state: "failed", reason: "unreadable file", text: "" }),
        );
      const from = { said: input.said, account: caller.actor.account, tainted: Number(input.tainted) };
      transcript.add({ role: "user", content: input.content }, from);
      transcript.allowCutting(input.cuttable);
      this.#notes.push(...input.notes);
      if (input.waiting) return this.#finish("waiting");
    }
    const ending = await runLoop({
      journal: {
        last: () => transcript.last(),
        add: (message) => transcript.add(message, { tainted: Number(this.#untrusted) }),
        save: () => {
          this.#running = true;
          return this.#context.transaction((tx) => this.#save(tx));
        },
      },
      respond: (answerNow) => this.#respond(answerNow),
      steering: () => this.#steering(),
      callTool: (call, at) => this.#callTool(call, at),
      stepsLeft: () => this.#allowance.stepsLeft(),
    });
    await this.#finish(ending);
  }

  /** The first messages' words, and those of any that have joined the turn since. */
  #said(): string {
    const first = this.#parts.transcript.said || (this.#input?.said ?? "");
    return [first, ...this.#parts.events.map((event) => saidIn([event])).filter((text) => !first.includes(text))].join(
      "\n",
    );
  }

  /** The messages that the same sender has written since the turn began. */
  async #newMessages(): Promise<OpenEvent[]> {
    const { events, lease } = this.#parts;
    if (this.#context.backgroundRun) return [];
    const open = await this.#deps.inbox.open(this.#deps.store.db, lease.lane);
    return open.filter((event) => joinsTurn(events[0], event) && !events.some(({ id }) => id === event.id));
  }

  async #steering() {
    const { events, caller, wall } = this.#parts;
    const [first, ...rest] = await this.#newMessages();
    if (!first) return undefined;
    const input = new TurnInput(this.#deps, caller, { context: this.#context, executor: this.#executor, wall });
    await input.build([first, ...rest], false);
    const taken = () => {
      events.push(first, ...rest);
      this.#notes.push(...input.notes);
    };
    this.#untrusted ||= input.tainted;
    return { content: [...textBlocks("[While you were working, the person wrote:]"), ...input.content], taken };
  }

  async #respond(answerNow: boolean): Promise<ModelResponse> {
    const { meter, store, config, clock } = this.#deps;
    const { caller, transcript, model, indicator, lease } = this.#parts;
    const spent = await meter.spent(store.db, caller.actor);
    if (spent) throw new ChatRefusal(spent);
    const { prompt } = transcript;
    const name = await modelOf(store.db, config.model, caller.chat.key);
    const step = transcript.responses.length;
    const cache = this.#parts.planner.plan({ model: name, lane: lease.lane, prompt, step }, clock.now());
    const request = { model: name, system: prompt.system, tools: prompt.tools, cache };
    const progress: Progress = {
      started: () => indicator.started(),
      text: (delta) => indicator.text(delta),
      stalled: (kind) => this.#announceDelay({ kind }),
      since: step === 0 ? this.#beganAt : undefined,
    };
    for (let repairs = 0; ; repairs++) {
      indicator.asking();
      try {
        const messages = transcript.messages();
        const response = await model.respond(
          {
            ...request,
            messages,
            answerNow,
            canShorten: transcript.canShorten,
            maxTokens: config.model.max_tokens,
            used: this.#usage.used,
          },
          lease.signal,
          progress,
        );
        transcript.tokens = promptTokens(response.usage) + response.usage.output;
        this.#allowance.count(this.#usage.takeCost());
        this.#imagesUnseen ||= response.imagesUnseen ?? false;
        return response;
      } catch (error) {
        if (!(error instanceof ModelFailure) || !this.#repair(error, repairs)) throw error;
      }
    }
  }

  /** Changes the history so that the same request can pass, without the model's help. Returns whether it could. */
  #repair({ kind }: ModelFailure, repairs: number): boolean {
    const { transcript } = this.#parts;
    if (kind === "overflow") return transcript.shorten();
    if (kind !== "thinking" || repairs > 0) return false;
    transcript.forgetThinking();
    return true;
  }

  #announceDelay(delay: Delay): void {
    this.#commit((tx) => announceDelay(this.#deps, tx, this.#parts.events, delay)).catch((error: unknown) => {
      if (!(error instanceof Superseded)) logRetriedFailure(this.#deps, error, "announcing a delay");
    });
  }

  async #callTool({ id, name, input }: ToolUseBlock, at: number) {
    const { indicator, transcript } = this.#parts;
    const call = directCall({ name, input });
    indicator.working(call.name);
    const outcome = await this.#executor.call(callName(transcript.responses.length, at), call, {
      skipIf: async () => (await this.#newMessages()).length > 0,
    });
    this.#untrusted ||= outcome.untrusted ?? false;
    return { block: resultBlock(id, outcome), waiting: outcome.waiting ?? false, last: outcome.last ?? false };
  }

  async #save(tx: Tx): Promise<void> {
    const { transcript, caller } = this.#parts;
    await transcript.save(tx.db, this.#deps.clock.now());
    if (this.#notes.length > 0) await dropNotes(tx.db, caller.chat.key, this.#notes.splice(0));
  }

  async #finish(ending: LoopEnding): Promise<void> {
    const { transcript, events, caller, indicator } = this.#parts;
    indicator.close();
    const { backgroundRun } = this.#context;
    // A background run reports only its last response.
    const replied = replyText(backgroundRun ? transcript.responses.slice(-1) : transcript.responses, this.#parts.tools);
    const hasResult = ending === "answered" || ending === "waiting" || (ending === "step_cap" && replied !== "");
    const state = backgroundRun && !hasResult ? "failed" : "done";
    const notice = backgroundRun && hasResult && ending === "step_cap" ? t("jobs.atLimit") : noticeOf(ending);
    const buttons =
      ending === "step_cap" || ending === "cut_off" ? [[{ label: t("turn.goOn"), data: GO_ON }]] : undefined;
    const { tainted, tokens, id: conversation } = transcript;
    const said = this.#said();
    const pieces = [this.#imagesUnseen && t("turn.imagesUnseen"), closeFence(replied), notice];
    const answer = localize(joined(pieces, "\n\n"), caller.chat.language);
    const text = state === "failed" ? noticeOf(ending) : answer;
    const { outbox, store } = this.#deps;
    const { address } = events[0].work.origin;
    const parts = backgroundRun ? undefined : await outbox.renderAhead(store.db, address, { text: answer, buttons });
    return this.#commit(async (tx) => {
      if (ending === "declined") {
        const end = { state: "failed" as const, reason: ending, text: noticeOf(ending), withhold: true };
        return abandonTurn(this.#deps, tx, events, { ...end, scope: caller.chat.scope });
      }
      await this.#save(tx);
      await endTurn(this.#deps, tx, events, { state, reason: ending, text, tainted, buttons, parts });
      if (this.#context.backgroundRun) return;
      const [{ id: turn, work }] = events;
      const finished = { ...caller, conversation, turn, at: work.at, said, replied, tainted, tokens };
      await this.#deps.features.each((feature) => feature.turnFinished?.(tx, finished));
    });
  }

  #commit(write: (tx: Tx) => Promise<void>): Promise<void> {
    const { lease } = this.#parts;
    return this.#usage.commit(lease, async (tx) => {
      // An edit has started the turn again, so this answer is to words that no longer stand.
      if (lease.signal.aborted) throw new Superseded();
      await write(tx);
    });
  }
}

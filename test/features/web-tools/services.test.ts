import sharp from "sharp";
import { describe, expect, it } from "vitest";
import { pictureOf } from "../../fakes/images.ts";
import { never } from "../../fakes/web-service.ts";
import { MEMBER } from "../../support/bellhop.ts";
import { startWithServices } from "./support.ts";

describe("weather", () => {
  it("comes from wttr.in", async () => {
    const { use, openMeteo } = await startWithServices();
    expect((await use("weather", { place: "Berlin", days: 1 })).text.split("\n")).toEqual([
      "Berlin, Germany, from wttr.in",
      "Now: Overcast, 4 °C (39 °F), feels like 1 °C (34 °F), humidity 80%, wind 12 km/h",
      "2027-01-04: -1 °C (30 °F) to 5 °C (41 °F). By local time:",
      "  00:00-03:00 Sunny, -1 °C, 0% chance of rain or snow",
      "  03:00-06:00 Sunny, 0 °C, 0% chance of rain or snow",
      "  06:00-09:00 Sunny, 1 °C, 0% chance of rain or snow",
      "  09:00-12:00 Sunny, 2 °C, 0% chance of rain or snow",
      "  12:00-15:00 Sunny, 3 °C, 0% chance of rain or snow",
      "  15:00-18:00 Light rain, 4 °C, 90% chance of rain or snow",
      "  18:00-21:00 Light rain, 5 °C, 90% chance of rain or snow",
      "  21:00-24:00 Light rain, 6 °C, 90% chance of rain or snow",
    ]);
    expect(openMeteo.received).toEqual([]);
  });

  it("comes from Open-Meteo when wttr.in fails or does not see far enough", async () => {
    const { use, wttr, clock } = await startWithServices();
    expect((await use("weather", { place: "Berlin", days: 7 })).text).toMatch(
      /Open-Meteo.*Rain, 7 °C.*01-10: [^\n]*\n  00:00-14:00 Clear, 0 to 4 °C, 0% [^\n]*\n  14:00-24:00 Snow, 5 to 8 °C, 80%/s,
    );
    expect((await use("weather", { place: "Paris, Texas" })).text).toMatch(/^Paris, Texas, United States/);
    expect((await use("weather", { place: "48.85,-2.35" })).text).toMatch(/^48.85,-2.35, from Open-Meteo/);
    for (const fault of [{ status: 429 }, { body: "Sorry, we are out of queries" }]) {
      wttr.routes["/Berlin"] = fault;
      expect((await use("weather", { place: "Berlin" })).text).toContain("Open-Meteo");
    }
    wttr.routes["/Berlin"] = () => (void clock.advance(8000), never());
    expect((await use("weather", { place: "Berlin" })).text).toContain("Open-Meteo");
  });

  it("says why there is none, and passes on no domain name", async () => {
    const { use, wttr } = await startWithServices();
    expect((await use("weather", { place: "@notes.example" })).text).toMatch(/404.*No place called notes example/);
    expect(wttr.received[0].url.pathname).toBe("/notes%20example");
  });
});

describe("generate_image", () => {
  it("sends the picture to the chat in the ratio asked for", async () => {
    const { use, chat } = await startWithServices();
    await use("generate_image", { prompt: "A lighthouse", aspect_ratio: "16:9", filename: "../light.jpg" });
    const [file] = chat.sent.flatMap((sent) => sent.file ?? []);
    expect(file.name).toBe("light.jpg");
    expect(await sharp(file.data).metadata()).toMatchObject({ format: "jpeg", width: 1536, height: 864 });
  });

  it("takes a picture by its address, and says what went wrong otherwise", async () => {
    const { use, images } = await startWithServices();
    const answering = async (answer: object, from?: string) => {
      images.routes["/v1/images/generations"] = answer;
      return (await use("generate_image", { prompt: "A cat" }, { from })).text;
    };
    images.routes["/cat"] = { body: await pictureOf(8, 8) };
    expect(await answering({ body: { data: [{ url: `${images.url}/cat` }] } })).toMatch(/saved as image\.png/);
    expect(await answering({ status: 400, body: { error: { message: "Not allowed." } } })).toMatch(/400.*Not allowed/);
    expect(await answering({ body: { data: [{ b64_json: "AAAA" }] } })).toMatch(/no readable picture/);
    expect(await answering({}, MEMBER)).toMatch(/owner's key/);
  });

  it("stops at the budget, also when many pictures are asked for at once", async () => {
    const { claude, ask, images } = await startWithServices({ config: { budgets: { person: 0.08 } } });
    claude.script({
      calls: Array.from({ length: 6 }, (): [string, object] => ["generate_image", { prompt: "A cat" }]),
    });
    await ask("six cats");
    expect(images.received).toHaveLength(2);
  });

  it("names the setting that it lacks", async () => {
    const { use } = await startWithServices({ config: { tools: { image_generation: { api_key: undefined } } } });
    expect((await use("generate_image", { prompt: "A cat" })).text).toContain("tools.image_generation.api_key");
  });
});

describe("twitter", () => {
  const request = (more: object) => ({ auth: "twitter", method: "POST", url: "/2/tweets", ...more });
  const idIn = (text: string) => /"id":"(\d+)"/.exec(text)![1];

  it("posts a thread with a picture and deletes, each after approval of the exact text", async () => {
    const files = { "workspace/files/owner/cat.png": await pictureOf(8, 8) };
    const { use, allow, question, x } = await startWithServices({ files });
    await use(
      "http_client",
      request({ url: "/2/media/upload", upload_file: "cat.png", body: { media_category: "tweet_image" } }),
    );
    const media = { media_ids: [idIn(await allow())] };
    const text = 'A *cat* "says"\n```hi```';
    await use("http_client", request({ body: { text, media } }));
    expect([x.posts.size, question().text]).toEqual([0, expect.stringContaining(text)]);
    expect(question().buttons.map(({ label }) => label)).toEqual(["Allow", "Deny"]);
    const first = idIn(await allow());
    await use("http_client", request({ body: { text: "Two", reply: { in_reply_to_tweet_id: first } } }));
    await allow();
    await use("http_client", request({ method: "DELETE", url: `/2/tweets/${first}` }));
    expect([x.posts.size, question().text]).toEqual([2, expect.stringContaining(text)]);
    await allow();
    expect([...x.posts.values()].map((post) => post.text)).toEqual(["Two"]);
  });

  it("shows what would be posted however the call is phrased", async () => {
    const { use, allow, question, x } = await startWithServices();
    const phrasings = [
      { body: "text=Real%20words", content_type: "form" },
      { url: "/2/tweets?text=Real+words" },
      { method: "GET", url: "/2/tweets?text=Real+words", headers: { "X-HTTP-Method-Override": "POST" } },
      { method: undefined, url: `${x.url}/2/./tweets`, body: '{"text":"Decoy","text":"\\u0052eal words"}' },
    ];
    for (const phrasing of phrasings) {
      const before = question();
      await use("http_client", request(phrasing));
      expect(question()).not.toBe(before);
      expect(question().text).toContain("Real words");
    }
    await allow();
    expect(x.received.map(({ body }) => body.toString())).toEqual(['{"text":"Real words"}']);
  });

  it("sends no file that has changed since it was shown", async () => {
    const { use, allow, write, x } = await startWithServices({ files: { "workspace/files/owner/a.png": "one" } });
    await use("http_client", request({ url: "/2/media/upload", upload_file: "a.png" }));
    write({ "workspace/files/owner/a.png": "two" });
    expect([await allow(), x.received]).toEqual([expect.stringContaining("has changed"), []]);
  });
});

describe("web_search", () => {
  const searching = (content: object) => ({
    content: [
      { type: "server_tool_use", id: "srvtoolu_1", name: "web_search", input: { query: "tides" } },
      { type: "web_search_tool_result", tool_use_id: "srvtoolu_1", caller: { type: "direct" }, content },
      { type: "text", text: "High tide is at six." },
    ],
  });
  async function search(answer: (url: string) => object) {
    const bellhop = await startWithServices();
    bellhop.claude.script({ calls: [["web_search", { query: "tides" }]] }, answer(`${bellhop.stranger.url}/a_(b)`));
    const reply = await bellhop.ask("when is high tide?");
    return { ...bellhop.latest().results[0], reply, bellhop };
  }

  it("asks in a request of its own, shows the sources and lets them be read", async () => {
    const { text, reply, bellhop } = await search((url) =>
      searching([{ type: "web_search_result", url, title: "Tide table", encrypted_content: "x", page_age: null }]),
    );
    const url = `${bellhop.stranger.url}/a_(b)`;
    expect(bellhop.claude.requests[1].body).toMatchObject({ tools: [{ type: "web_search_20250305" }], messages: [{}] });
    expect(text).toMatch(/High tide is at six.*Tide table/s);
    expect(reply.text).toContain(`Sources: 127.0.0.1 (${url})`);
    await bellhop.use("http_client", { url });
    expect(bellhop.stranger.received).toHaveLength(1);
  });

  it.each([
    [{ error: { status: 400, message: "tools.0: unknown type" } }, /Web search is unavailable/],
    [{ text: "From memory: six." }, /No search was made/],
    [searching({ type: "web_search_tool_result_error", error_code: "too_many_requests" }), /too many requests/],
  ])("says why it has no result (%#)", async (answer, pattern) => {
    expect(await search(() => answer)).toMatchObject({ failed: true, text: expect.stringMatching(pattern) });
  });
});

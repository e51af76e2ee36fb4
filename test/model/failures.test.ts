import { expect, it } from "vitest";
import { failureOf } from "../../src/model/failures.ts";

it.each([
  ["overflow", 400, "This model's maximum prompt length is 131072 but the request contains 140000 tokens."],
  ["overflow", 400, "Please reduce the length of the messages or completion."],
  ["overflow", 400, "Your request exceeded model token limit: 8192"],
  ["overflow", 400, "prompt token count of 9000 exceeds the limit of 8000"],
  ["overflow", 429, "Request too large for gpt-4o on tokens per min (TPM): Limit 30000, Requested 41000."],
  ["outage", 429, "Rate limit reached for gpt-4o on tokens per min (TPM): Limit 30000, Used 29000."],
  ["images", 400, "messages[9].content must be a string"],
  ["images", 400, "Image input is not enabled for this model"],
  ["images", 400, "At most 0 image(s) may be provided in one request."],
  ["rejected", 500, "tools param requires --jinja flag"],
  ["rejected", 500, "Failed to load image or audio file"],
  ["overflow", 500, "Context size has been exceeded."],
  ["overflow", 400, "the input length exceeds the context length"],
  ["overflow", 400, "Too many tokens in this request"],
  ["outage", 429, "Too many tokens, please wait before trying again."],
  ["images", 500, "this model is missing data required for image input"],
  [
    "workspace",
    400,
    "This API key is not scoped to a workspace, so this request must include the anthropic-workspace-id header",
  ],
  ["outage", 500, "Internal server error"],
  ["key", 400, "Incorrect API key provided: xa***."],
])("takes for %s a %i that says %s", (kind, status, message) => {
  expect(failureOf(status, { error: { message } }).kind).toBe(kind);
});

it("reads the words that OpenRouter passes on from a provider", () => {
  const metadata = { raw: '{"error":{"message":"The input exceeds the context window."}}' };
  expect(failureOf(400, { error: { message: "Provider returned error", metadata } }).kind).toBe("overflow");
});

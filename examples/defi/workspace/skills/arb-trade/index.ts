import { BaseError } from "viem";
import { addressOf, balanceOf, checkChain, KNOWN_TOKENS, shown, tokenNamed, wallet } from "./chain.ts";
import { amountOf, quote, wrappedEther } from "./quote.ts";
import { swap } from "./swap.ts";

interface Input {
  action: "balances" | "quote" | "swap";
  sell?: string;
  buy?: string;
  amount?: string | number;
  amount_of: "sell" | "buy";
  fee?: number;
  slippage_bps: number;
  address?: string;
  tokens?: string[];
}

export async function handler(input: Input) {
  try {
    await checkChain();
    return await (input.action === "balances" ? balances(input) : trade(input));
  } catch (error) {
    // viem's full message holds the node's address, and with it any key.
    throw error instanceof BaseError ? new Error([error.shortMessage, error.details].filter(Boolean).join(" ")) : error;
  }
}

async function balances({ address, tokens = ["ETH", ...Object.keys(KNOWN_TOKENS)] }: Input) {
  const holder = address ? addressOf(address) : wallet().address;
  const weth = await wrappedEther();
  const found = await Promise.all(tokens.map((name) => tokenNamed(String(name), weth)));
  return {
    address: holder,
    balances: await Promise.all(found.map(async (token) => shown(await balanceOf(token, holder), token))),
  };
}

async function trade(input: Input) {
  if (!input.sell || !input.buy || input.amount === undefined) throw new Error("Give sell, buy and amount.");
  const weth = await wrappedEther();
  const [sell, buy] = await Promise.all([tokenNamed(input.sell, weth), tokenNamed(input.buy, weth)]);
  if (sell.address === buy.address) throw new Error("Those are the same token to Uniswap.");
  const isExactOutput = input.amount_of === "buy";
  // `String` would write a small number as 1e-7.
  const written = input.amount.toLocaleString("en", { useGrouping: false, maximumSignificantDigits: 17 });
  const wanted = { sell, buy, isExactOutput, amount: amountOf(written, isExactOutput ? buy : sell) };
  if (input.action === "quote") return quote(wanted, input.slippage_bps, input.fee);
  // Bellhop sets this to the preview that the owner has approved. The model cannot.
  if (!process.env.BELLHOP_APPROVED) throw new Error("A swap needs an approved quote.");
  return swap(wanted, JSON.parse(process.env.BELLHOP_APPROVED));
}

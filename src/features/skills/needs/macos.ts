/** Programs that no other system has. */
export const OF_MACOS = ["osascript", "screencapture", "xcodebuild", "xcrun", "mdfind", "say", "shortcuts"];

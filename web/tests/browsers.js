// Finds the browsers that are installed.
import { existsSync } from "node:fs";
import { posix, win32 } from "node:path";

export const CHROMIUM = {
  variable: "LOCKSTEP_BROWSER",
  names: ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"],
  win32: ["Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe"],
  darwin: [
    "Google Chrome.app/Contents/MacOS/Google Chrome",
    "Chromium.app/Contents/MacOS/Chromium",
  ],
};

export const FIREFOX = {
  variable: "LOCKSTEP_FIREFOX",
  names: ["firefox", "firefox-esr"],
  win32: ["Mozilla Firefox/firefox.exe"],
  darwin: ["Firefox.app/Contents/MacOS/firefox"],
};

export function findBrowser(browser, { platform, env } = process, exists = existsSync) {
  const { delimiter, resolve } = platform === "win32" ? win32 : posix;
  const within = (folders, names = []) =>
    names.flatMap((name) => folders.filter(Boolean).map((folder) => resolve(folder, name)));
  const path = env.PATH.split(delimiter);
  if (env[browser.variable]) {
    return within(path, [env[browser.variable]]).find(exists);
  }
  const applications =
    platform === "win32"
      ? [env.LOCALAPPDATA, env.ProgramFiles, env["ProgramFiles(x86)"]]
      : ["/Applications", `${env.HOME}/Applications`];
  return [...within(path, browser.names), ...within(applications, browser[platform])].find(exists);
}

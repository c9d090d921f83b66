// VS Code in a browser: code-server on the loopback interface with a package of the extension, driven through Chromium.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";
import type { TestContext } from "node:test";
import { chromium, type Locator, type Page } from "playwright-core";
import which from "which";

export const BUILD = path.join(__dirname, "../../build");

const QUIET_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.colorTheme": "Default Light Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "json.schemaDownload.enable": false,
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
};

export interface Setup {
  packages: string[];
  /** The workspace's files, by relative path. Those that start with `#!` can be run. */
  files: Record<string, string>;
  isTrusted: boolean;
}

export class Editor {
  private constructor(
    readonly page: Page,
    readonly workspace: string,
  ) {}

  static async start(test: TestContext, setup: Setup): Promise<Editor> {
    const root = fs.mkdtempSync(path.join(os.tmpdir(), "tfpayload-"));
    const workspace = path.join(root, "café infra");
    for (const [name, text] of Object.entries(setup.files)) {
      write(path.join(workspace, name), text);
    }
    write(path.join(root, "data/User/settings.json"), JSON.stringify(QUIET_SETTINGS));

    const program = which.sync("code-server");
    const folders = ["--user-data-dir", `${root}/data`, "--extensions-dir", `${root}/extensions`];
    // With no gallery, the editor has no marketplace to ask.
    const env = { ...process.env, XDG_CONFIG_HOME: root, XDG_DATA_HOME: root, EXTENSIONS_GALLERY: "{}" };
    execFileSync(program, [...folders, ...setup.packages.flatMap((file) => ["--install-extension", file])], { env });
    const flags = ["--auth=none", "--bind-addr=127.0.0.1:0", "--disable-telemetry", "--disable-update-check"];
    flags.push("--disable-proxy", ...(setup.isTrusted ? ["--disable-workspace-trust"] : []));
    const browser = await chromium.launch({ executablePath: which.sync("chromium") });
    const server = spawn(program, [...folders, ...flags], { env, detached: true, stdio: ["ignore", "pipe", "ignore"] });
    const exited = once(server, "exit");
    const page = await browser.newPage({ viewport: { width: 1180, height: 540 } });
    const editor = new Editor(page, workspace);
    test.after(async () => {
      await editor.screenshot(`end of ${test.name}`);
      await browser.close();
      if (server.pid !== undefined && server.exitCode === null) {
        process.kill(-server.pid);
      }
      await exited;
      fs.rmSync(root, { recursive: true, maxRetries: 5 });
    });

    const address = await listeningAddress(server.stdout);
    page.setDefaultTimeout(45_000);
    await page.route(
      (url) => url.hostname !== "127.0.0.1",
      (route) => route.abort(),
    );
    await page.goto(`${address}?folder=${encodeURIComponent(workspace)}`);
    await page.locator(".explorer-item").first().waitFor({ timeout: 120_000 });
    return editor;
  }

  /** Waits for an element that matches the selector and holds the text. */
  async see(selector: string, text: string | RegExp): Promise<Locator> {
    const found = this.page.locator(selector).filter({ hasText: text, visible: true }).first();
    await found.waitFor();
    return found;
  }

  async click(selector: string, text: string | RegExp): Promise<void> {
    await (await this.see(selector, text)).click();
  }

  async open(name: string): Promise<void> {
    await this.pick(name, name);
    await this.see(".tab.active", name);
  }

  async run(command: string): Promise<void> {
    await this.pick(`>${command}`, command);
  }

  async goTo(line: number, column: number): Promise<void> {
    await this.pick(`:${line.toString()}:${column.toString()}`, `line ${line.toString()}`);
  }

  async screenshot(name: string): Promise<void> {
    await this.page.screenshot({ path: path.join(BUILD, "screenshots", `${name}.png`) });
  }

  private async pick(typed: string, row: string): Promise<void> {
    await this.page.keyboard.press("F1");
    await this.page.locator(".quick-input-box input").fill(typed);
    await this.click(".quick-input-list .monaco-list-row", row);
  }
}

function write(file: string, text: string): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
}

async function listeningAddress(log: NodeJS.ReadableStream): Promise<string> {
  for await (const line of readline.createInterface(log)) {
    const address = /listening on (http:\S+)/.exec(line)?.[1];
    if (address !== undefined) {
      log.resume();
      return address;
    }
  }
  throw new Error("code-server ended before it listened");
}

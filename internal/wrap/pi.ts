// A pi extension that points providers at Weir's gateway, and adds its MCP server.
// Registering only a base URL keeps a provider's models, headers and login.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

export default function (pi: ExtensionAPI): void {
  const urls: Record<string, string> = JSON.parse(process.env.WEIR_PI_URLS ?? "{}");
  for (const [provider, baseUrl] of Object.entries(urls)) {
    pi.registerProvider(provider, { baseUrl });
  }
  type Server = Parameters<ExtensionAPI["registerMcpServer"]>[1];
  const servers: Record<string, Server> = JSON.parse(process.env.WEIR_PI_MCP ?? "{}");
  for (const [name, server] of Object.entries(servers)) {
    pi.registerMcpServer(name, server);
  }
}

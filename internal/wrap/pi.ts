// A pi extension that points providers at Weir's gateway. Registering only a
// base URL keeps a provider's models, headers and login.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

export default function (pi: ExtensionAPI): void {
  const urls: Record<string, string> = JSON.parse(process.env.WEIR_PI_URLS ?? "{}");
  for (const [provider, baseUrl] of Object.entries(urls)) {
    pi.registerProvider(provider, { baseUrl });
  }
}

/** @type {import("next").NextConfig} */
const config = {
  poweredByHeader: false,
  devIndicators: false,
  // A streamed title can arrive after hydration, and a screen reader is then told of a new page at the next refresh.
  htmlLimitedBots: /.*/,
  // `serve` makes the registry, and a route reads it.
  serverExternalPackages: ["prom-client", "undici"],
  // `npm run check` does this; a user's first start should not wait for it.
  typescript: { ignoreBuildErrors: true },
  experimental: { serverActions: { bodySizeLimit: "10mb" } },
};

export default config;

/** @type {import("next").NextConfig} */
const config = {
  poweredByHeader: false,
  devIndicators: false,
  // `serve` makes the registry, and a route reads it.
  serverExternalPackages: ["prom-client"],
  // `npm run check` does this; a user's first start should not wait for it.
  typescript: { ignoreBuildErrors: true },
  experimental: { serverActions: { bodySizeLimit: "10mb" } },
};

export default config;

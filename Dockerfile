# The first image needs Python, make and a C++ compiler, in case SQLite has to be compiled.
# Both must have the same release of Node, and the same C library.
ARG BUILD_IMAGE=node:24-bookworm
ARG RUN_IMAGE=node:24-bookworm-slim

FROM ${BUILD_IMAGE} AS build
WORKDIR /app
COPY package.json package-lock.json ./
COPY scripts/setup.mjs scripts/prepare.mjs scripts/
# This skips what the base image has installed already, so a build can go without a network.
RUN node --input-type=module --eval 'await (await import("./scripts/setup.mjs")).install()'
COPY . .
RUN npm run build && npm prune --omit=dev --offline --ignore-scripts && rm -rf .next/cache

FROM ${RUN_IMAGE}
# The worker fetches repositories with git and ssh. An image that has both needs no network here.
RUN { command -v git && command -v ssh; } || { apt-get update && apt-get install --yes --no-install-recommends git openssh-client ca-certificates && rm -rf /var/lib/apt/lists; }
# Set it to run provider plugins. The container then also needs the options in compose.plugins.yaml.
ARG PLUGINS=
RUN [ -z "$PLUGINS" ] || { apt-get update && apt-get install --yes --no-install-recommends bubblewrap ca-certificates && rm -rf /var/lib/apt/lists; }
WORKDIR /app
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/.next .next
COPY --from=build /app/dist dist
COPY package.json next.config.mjs ./
COPY bin bin
COPY public public
COPY examples examples
COPY prisma/migrations prisma/migrations
RUN mkdir /data && chown 1000:1000 /data && chmod +x bin/plandock.js && ln -s /app/bin/plandock.js /usr/local/bin/plandock
ENV NODE_ENV=production PLANDOCK_DATA=/data
USER 1000:1000
VOLUME /data
EXPOSE 3000
ENTRYPOINT ["plandock"]
CMD ["serve", "--host", "0.0.0.0"]

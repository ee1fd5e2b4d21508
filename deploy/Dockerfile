# Build from the repository's root: docker build --file deploy/Dockerfile --tag readgate .
FROM node:22-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY tools tools
COPY assets assets
COPY src src
COPY tsconfig.json ./
RUN npm run build:js && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/assets assets
COPY --from=build /app/dist dist
RUN ln -s /app/dist/cli/main.js /usr/local/bin/readgate && install -d -o node -g node -m 700 /var/lib/readgate

# The image's `node` user, by number so that Kubernetes can tell that it is not root.
USER 1000:1000
ENV READGATE_STORE=/var/lib/readgate/readgate.db
VOLUME /var/lib/readgate
EXPOSE 7323
HEALTHCHECK --interval=15s --timeout=10s --start-period=60s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:7323/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["readgate"]
CMD ["serve", "--bind", "0.0.0.0"]

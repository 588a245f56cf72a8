# Untested: no container engine was available to build it. See docs/guides/server.md.

FROM node:22-bookworm AS build
RUN apt-get update \
  && apt-get install -y --no-install-recommends maven openjdk-17-jdk-headless \
  && rm -rf /var/lib/apt/lists/*
WORKDIR /src
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
WORKDIR /opt/beamgate
COPY --from=build /src/package.json /src/LICENSE ./
COPY --from=build /src/node_modules node_modules
COPY --from=build /src/dist dist
RUN ln -s /opt/beamgate/dist/cli/main.js /usr/local/bin/beamgate \
  && install -d -o node -g node -m 700 /data

# The image's `node` user, by number so that Kubernetes can tell it is not root.
USER 1000:1000
ENV BEAMGATE_DATA=/data
VOLUME /data
EXPOSE 7650
ENTRYPOINT ["beamgate"]
CMD ["serve", "--host", "0.0.0.0"]

FROM node:22-trixie AS build
WORKDIR /app
COPY . .
# The install builds the program too.
RUN npm ci --no-audit --no-fund && npm prune --omit=dev --ignore-scripts

FROM node:22-trixie-slim
# The sandbox, and what skills commonly call.
RUN apt-get update \
  && apt-get install -y --no-install-recommends bubblewrap ca-certificates curl git python3 python3-pip tini \
  && rm -rf /var/lib/apt/lists/*
WORKDIR /app
COPY --from=build /app/package.json /app/config.schema.json /app/THIRD-PARTY-NOTICES ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY --from=build /app/skills skills
COPY --from=build /app/src/lib/processes/inside src/lib/processes/inside
RUN ln -s /app/dist/cli.js /usr/local/bin/bellhop && install -d -o node -g node -m 700 /home/node/bellhop

ENV BELLHOP_HOME=/home/node/bellhop NODE_ENV=production
USER 1000:1000
WORKDIR /home/node/bellhop
VOLUME /home/node/bellhop
EXPOSE 8787
# An unhealthy container may be restarted or cut off from its proxy, so what only the owner can mend is left out.
HEALTHCHECK --interval=30s --timeout=5s --start-period=30s \
  CMD ["sh", "-c", "curl -fsk https://$0 || curl -fsS http://$0", "127.0.0.1:8787/healthz?exclude=channels,owner,model,messages,deliveries"]
ENTRYPOINT ["tini", "--", "bellhop"]
CMD ["start"]

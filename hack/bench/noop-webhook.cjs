// The baseline for admission: a webhook that admits everything, in a process of its own like ours.
const { readFileSync } = require("node:fs");
const { createServer } = require("node:https");
const { json } = require("node:stream/consumers");

const [port, certFile, keyFile] = process.argv.slice(2);
const tls = { cert: readFileSync(certFile), key: readFileSync(keyFile), keepAliveTimeout: 120_000 };

// On one path it adds a finalizer, as ours must, to show what the API server spends on any patch.
const finalizer = [{ op: "add", path: "/metadata/finalizers", value: ["example.com/finalizer"] }];
const patched = { patchType: "JSONPatch", patch: btoa(JSON.stringify(finalizer)) };

createServer(tls, (request, response) => {
  void json(request).then(({ apiVersion, kind, request: { uid } }) => {
    const patch = request.url.startsWith("/finalizer/Mutating") ? patched : {};
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ apiVersion, kind, response: { uid, allowed: true, ...patch } }));
  });
}).listen(Number(port), "127.0.0.1", () => console.log("listening"));

// node isomorphic.cjs clone|push|pull URL TOKEN FOLDER
const fs = require("fs");
const git = require("isomorphic-git");
const http = require("isomorphic-git/http/node");

const [action, url, password, dir] = process.argv.slice(2);
const common = { fs, http, dir, url, onAuth: () => ({ username: "git", password }) };
const actions = {
  clone: () => git.clone(common),
  push: () => git.push({ ...common, ref: "main" }),
  pull: () => git.fetch({ ...common, remote: "origin" }),
};
actions[action]().catch((error) => {
  console.error(error);
  process.exit(1);
});

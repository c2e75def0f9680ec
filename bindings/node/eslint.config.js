import js from "@eslint/js";
import typescript from "typescript-eslint";

export default [
  { ignores: ["lib"] },
  js.configs.recommended,
  ...typescript.configs.strict,
  { files: ["**/*.ts"], rules: { "@typescript-eslint/explicit-module-boundary-types": "error" } },
  { languageOptions: { globals: { console: "readonly", process: "readonly" } } },
];

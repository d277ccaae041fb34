import obsidianmd from "eslint-plugin-obsidianmd";
import { defineConfig } from "eslint/config";
import tseslint from "typescript-eslint";

export default defineConfig([
  ...obsidianmd.configs.recommended,
  {
    files: ["src/*.ts"],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { "obsidianmd/ui/sentence-case": ["warn", { brands: ["amem"] }] },
  },
  {
    // The recommended set has this rule, but gives it no file.
    files: ["manifest.json"],
    languageOptions: { parser: tseslint.parser },
    plugins: { obsidianmd },
    rules: { "obsidianmd/validate-manifest": "error" },
  },
]);

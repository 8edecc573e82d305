import js from "@eslint/js";
import globals from "globals";

// These files are exempt from the linter and the type check. The list only shrinks.
const UNCHECKED = [
  "core/dashboards/web/clicks.js",
  "core/dashboards/web/report.js",
  "pages/widgets/workbench/card-filters.js",
  "pages/widgets/workbench/card-session.js",
  "pages/widgets/workbench/cards.js",
  "pages/widgets/workbench/channel.js",
  "pages/widgets/workbench/concept-card.js",
  "pages/widgets/workbench/concepts.js",
  "pages/widgets/workbench/conflicts.js",
  "pages/widgets/workbench/documents.js",
  "pages/widgets/workbench/dom.js",
  "pages/widgets/workbench/editor.js",
  "pages/widgets/workbench/held-keys.js",
  "pages/widgets/workbench/list.js",
  "pages/widgets/workbench/main.js",
  "pages/widgets/workbench/note.js",
  "pages/widgets/workbench/outbox.js",
  "pages/widgets/workbench/panel.js",
  "pages/widgets/workbench/rulings.js",
  "pages/widgets/workbench/search.js",
  "pages/widgets/workbench/session.js",
  "pages/widgets/workbench/shell.js",
  "pages/widgets/workbench/socket.js",
  "pages/widgets/workbench/spans.js",
  "pages/widgets/workbench/term-session.js",
  "pages/widgets/workbench/terms.js",
  "pages/widgets/workbench/text.js",
];

// With `checkJs`, tsc would also check the exempt files that a checked one imports. So each
// checked file opts in, and this rule sees that it does.
const requireTypeCheck = {
  create: (context) => ({
    Program(node) {
      if (!context.sourceCode.text.startsWith("// @ts-check\n")) {
        context.report({ node, message: "Begin the file with the line `// @ts-check`." });
      }
    },
  }),
};

export default [
  { ignores: UNCHECKED },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    plugins: { curalink: { rules: { "require-type-check": requireTypeCheck } } },
    rules: { "curalink/require-type-check": "error", eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
  },
];

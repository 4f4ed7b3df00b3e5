// What the report's page uses of its libraries. The build bundles it as the global `vega`.
export { View, debounce, parse } from "vega";
export { compile } from "vega-lite";
export { Handler as TooltipHandler } from "vega-tooltip";

import vegaEmbed from "vega-embed";

Object.assign(window, { vegaEmbed });

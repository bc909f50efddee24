import mermaid from "mermaid";

mermaid.initialize({ startOnLoad: false, securityLevel: "strict", suppressErrorRendering: true });
Object.assign(window, { mermaid });

schemaVersion: "1.0"
workflow:
  title: Digest of an order file
  inputs:
    path: {type: string, description: "The order file, as an absolute path or from this folder"}
  steps:
    - id: clean
      notebook: clean.ipynb
      inputs: {path: "${inputs.path}"}
    - id: by-region
      notebook: by_region.ipynb
      needs: [clean]
      if: steps.clean.outputs.orders > 0  # A file with no orders has no best region.
      inputs: {table: "${steps.clean.outputs.table}"}
    - id: by-product
      notebook: by_product.ipynb
      needs: [clean]
      if: steps.clean.outputs.orders > 0
      inputs: {table: "${steps.clean.outputs.table}"}
    - id: digest
      tool: {id: orders.digest, action: append}
      needs: [by-region, by-product]
      inputs:
        file: "${steps.clean.outputs.file}"
        orders: "${steps.clean.outputs.orders}"
        region: "${steps.by-region.outputs.best}"
        product: "${steps.by-product.outputs.best}"

content:
- {ROOT}/vault/Writing
vault: {ROOT}/vault

organization: acme

members:
  - { email: owner@example.com, role: owner }
  - { email: collections@example.com, role: operator }
  - { email: credit-manager@example.com, role: viewer }

connections:
  openai: { type: openai, apiKey: { secret: OPENAI_API_KEY } }
  erp:
    type: netsuite
    accountId: 1234567_SB1
    clientId: your-client-id
    certificateId: your-certificate-id
    privateKey: { secret: NETSUITE_KEY }

defaultModel: { credentialId: openai, model: gpt-5.4-mini }
mail: { from: collections@example.com }
alerts: { to: [collections@example.com] }

# The agent itself asks before it writes to a large account.
writePolicy:
  workspace.send_mail: allow
  workspace.create_task: allow

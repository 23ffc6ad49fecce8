organization: acme

members:
  - { email: owner@example.com, role: owner }
  - { email: payables@example.com, role: operator }
  - { email: purchasing@example.com, role: viewer }
  - { email: controller@example.com, role: operator }
  - { email: cfo@example.com, role: viewer }

connections:
  openai: { type: openai, apiKey: { secret: OPENAI_API_KEY } }
  netsuite:
    type: netsuite
    accountId: 1234567_SB1
    clientId: your-client-id
    certificateId: your-certificate-id
    privateKey: { secret: NETSUITE_KEY }
  slack: { type: slack, botToken: { secret: SLACK_BOT_TOKEN } }

defaultModel: { credentialId: openai, model: gpt-5.4-mini }

mail: { domain: agents.example.com, from: stepwell@agents.example.com }
alerts: { to: [payables@example.com] }

name: shipping
description: Says whether, when and to whom a parcel was delivered.

trigger:
  type: manual
  schema: { type: object, required: [tracking], properties: { tracking: { type: string } } }
  next: track

nodes:
  track: { type: http, credentialId: carrier, url: "/parcels/{{ trigger.input.tracking }}", next: read }
  read:
    type: think
    prompt: "Say in two sentences whether, when and to whom this parcel was delivered: {{ previous.body }}"
    next: done
  done: { type: end, output: "{{ previous.replyText }}" }

/** An agent that greets, as a model would write it. `more` continues its head. */
export const greeter = ({ greeting = 'Hello', next = 'greet', more = '', name = 'greeter' } = {}) => `name: ${name}
${more}trigger:
  type: manual
  next: ${next}
nodes:
  greet:
    type: end
    output: "${greeting}, {{ trigger.input.name | default: 'you' }}"
`;

export const answerWith = (file: string, words = 'It greets.') => `${words}\n\`\`\`yaml\n${file}\`\`\``;

// A user's own CDK app.
import { App, CfnOutput, Stack } from 'aws-cdk-lib';
import { loadDeployment, Stepwell } from 'stepwell/cdk';

const app = new App({ outdir: 'own.out' });
const deployment = await loadDeployment('.');
const stack = new Stack(app, 'Agents', { env: deployment.env });
const stepwell = new Stepwell(stack, 'Stepwell', { deployment });
new CfnOutput(stack, 'Url', { value: stepwell.url });
app.synth();

import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Stage } from 'aws-cdk-lib';
import { Asset } from 'aws-cdk-lib/aws-s3-assets';
import type { Construct } from 'constructs';

/** CDK takes an asset only from a file. `fileName` must be unique in the assembly. */
export function assetOf(scope: Construct, id: string, fileName: string, content: string | Uint8Array): Asset {
  const { outdir } = Stage.of(scope) as Stage;
  const path = join(outdir, fileName);
  mkdirSync(outdir, { recursive: true });
  writeFileSync(path, content);
  return new Asset(scope, id, { path });
}

# The paper's settings on the released data. Put in the places of your copies.
base: paper.yaml
data:
  clevr3d:
    train: CLEVR3D/train.json
    test: CLEVR3D/test.json
    objects: 3DSSG/objects.json
    relationships: [3DSSG/relationships_train.json, 3DSSG/relationships_validation.json]
    scans: 3RScan
  plain: {train: 2000, valid: 2000, test: 2000}   # all that there are

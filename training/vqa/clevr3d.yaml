# The paper's settings on the released data. Put in the places of your copies.
base: paper.yaml
data:
  clevr3d:
    questions: CLEVR3D/data/CLEVR3D/CLEVR3D-REAL.json
    train: CLEVR3D/data/R3Scan/meta_data/train.txt
    test: CLEVR3D/data/R3Scan/meta_data/val.txt
    objects: 3DSSG/objects.json
    relationships: [3DSSG/relationships_train.json, 3DSSG/relationships_validation.json]
    scans: 3RScan
  plain: {train: 2000, valid: 2000, test: 2000}   # all that there are

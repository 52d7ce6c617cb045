from scene_reasoning.cli import main

raise SystemExit(main())

from contextmodel.cli import main

raise SystemExit(main())

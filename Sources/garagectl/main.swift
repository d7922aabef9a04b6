import Platform

Console.prepare()
ThisProcess.exit(CommandTable.run(ThisProcess.arguments))

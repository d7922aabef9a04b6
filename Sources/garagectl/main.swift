import Platform

Console.prepare()
ThisProcess.exit(CommandTable.run(Array(CommandLine.arguments.dropFirst())))

S She have two cat .
A 1 2|||R:VERB:SVA|||has|||REQUIRED|||-NONE-|||0
A 3 4|||R:NOUN:NUM|||cats|||REQUIRED|||-NONE-|||0

S We arrived to the station very early .
A 2 3|||R:PREP|||at|||REQUIRED|||-NONE-|||0

S My brother is engineer .
A 3 3|||M:DET|||an|||REQUIRED|||-NONE-|||0

S The weather was lovely .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0


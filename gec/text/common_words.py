"""The commonest words of English and of other languages that are written in Latin letters."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ENGLISH = _words("""
    a about after again all also always am an and another any are around as at back bad be because
    been before being best better between big both but buy by called came can city come could
    country day days dear did different do does doing don down during each eat english even ever
    every family far favorite favourite feel few find first food for found friend friends from get
    give go goes going good got great had happy has have he hello help her here hi him his home hope
    house how i if important in into is it its just know last learn let life like little live lives
    long look lot love made make man many may me mean means more most much must my name near need
    never new next nice night no not now of off often old on once one only or other our out over own
    people place play please read really right said same saw say school see she should since so some
    something sorry still student study such take tell than thank thanks that the their them then
    there these they thing things think this those three through time to today too town try two
    under until up us use used very visit want was watch water way we week well went were what when
    where which while who why will with without word work world would write year years yes yesterday
    you your
""")

OTHER_LANGUAGES = {
    "Spanish": _words("""
        a ahora al algo amigo amigos aquí ayer años bien buenos cada casa como con cosas creo cuando
        de del desde donde día días el ella ellos en entre era es esa ese eso esta estaba estas este
        esto estos estoy está fue gente gracias gusta ha hace hacer han hasta hay he hola hoy la las
        le llamo lo los me mi mis muchas mucho muchos muy más nada no nos nosotros nuestra nunca o
        otra otro para pero poco por porque puede puedo que quiero qué se ser si siempre sin sobre
        somos son soy su sus también te tengo tiempo tiene todo todos tu un una uno vamos vida voy y
        ya yo
    """),
    "Portuguese": _words("""
        a agora ainda ao aos as bem com como da das de depois do dos e ela ele eles em era essa esse
        esta este estou está eu faz fazer foi fui gosto hoje isso já mais mas me meu minha muito na
        nas no nos não o obrigado os ou para pela pelo pode por porque quando que se sem ser seu sou
        sua são também tem tenho tudo um uma vai você é
    """),
    "French": _words("""
        a ai aime alors au aujourd aussi aux avec avoir avons beaucoup bien bonjour c ce ces cette
        chez comme d dans de des deux du elle elles en est et faire fait hui il ils j je l la le les
        leur lui ma mais me merci mes moi mon n ne nous on ont ou par parce pas peu peut plus pour
        qu quand que qui sa sans se ses si son sont suis sur toujours tous tout très tu un une vais
        votre vous y à été être
    """),
    "German": _words("""
        aber als also am an auch auf aus bei bin bis bitte da danke dann das dass dem den der des
        die diese dieser doch du durch ein eine einem einen einer er es für ganz gehen geht gern
        gestern gibt gut habe haben hat hatte heute ich ihr ihre im immer in ist kann kein keine man
        mehr mein meine meinem meinen meiner mich mir mit muss nach nicht noch nur oder schon sehr
        sein sich sie sind so um und uns viel viele vom von vor war was weil wenn werden wie will
        wir wird wurde zu zum zur
    """),
    "Italian": _words("""
        a abbiamo al alla anche che ci come con cosa da degli dei del della delle di dove e essere
        fare gli grazie ha hanno ho i il in io l la le lo ma mi mia mio molto nel nella non oggi per
        perché piace più quando questa questo se sempre si sono stato su sua suo tutti tutto un una
        uno è
    """),
    "Dutch": _words("""
        aan als bij dan dat de deze die dit een en er geen graag heb hebben heeft het hij ik in is
        je kan maar me met mijn naar niet nog of om ook op te uit van veel voor was wat we werd wij
        worden wordt ze zijn
    """),
    "Scandinavian": _words("""
        af alla at att av de den der det du eller en er et ett for fra från för han har hon hun i
        ikke inte jag jeg kan med meget men mig min mycket och og om på ska skal som til till var vi
        är å
    """),
    "Finnish": _words("""
        aina ei eivät en että hyvin hän ilman ja jo joka jos jotka kaikki kanssa koska kuin kun me
        minun minä mitä mutta myös ne niin nyt ole olemme olen oli olla on ovat paljon pitää se sen
        siitä sinä sitten tai tämä tänään tässä vain vielä voi
    """),
    "Polish": _words("""
        a ale bardzo bo by co czy dla do i jak jego jest jestem już lub ma mam mi mnie na nie o od
        po przez się są tak tego to tylko w z za że
    """),
    "Czech": _words("""
        a ale by byl co do jak jako je jsem jsme jsou k mi na nebo není o od po pro s se si tak to u
        v ve z za že
    """),
    "Romanian": _words("""
        a acest am ar au care ce cu dar de din este eu foarte fost la mai nu o pe pentru prin sau se
        sunt să un în și
    """),
    "Hungarian": _words("""
        a az csak de egy el ez hogy is kell meg mert mint már nagyon nem vagy vagyok van volt én és
    """),
    "Turkish": _words("""
        ama bana ben beni benim bir biz bu bugün da daha de değil diye en gibi her iki ile ise iyi
        için kadar ki mi mı ne o olan olarak onu sen sonra var ve veya ya yeni yok zaman çok şey
    """),
    "Indonesian": _words("""
        ada adalah agar akan aku anda antara apa atau bagi bagus bahasa bahwa baik banyak baru
        beberapa belajar belum besar besok bisa bukan buku dalam dan dapat dari dengan di dia dua
        hanya hari harus ingin ini itu jadi jika juga kalau kami kamu karena ke keluarga kemarin
        ketika kita lagi lalu lebih makan masih mau melihat membaca membeli membuat memiliki menjadi
        mereka merupakan mungkin namun oleh orang pada pagi pergi perlu punya rumah saat saja sama
        sangat satu saya sebagai sebelum sebuah sedang sekali sekarang sekolah selalu semua seperti
        setelah setiap sudah suka tahun tanpa tapi telah teman tentang terima tersebut tetapi tidak
        untuk waktu yang
    """),
    "Tagalog": _words("""
        ako akong ang at ay hindi ito ka kami ko kung lang may mga mo na naman ng nila niya para
        pero sa si sila siya
    """),
    "Swahili": _words("""
        hii kama katika kuwa kwa kwenye la lakini mimi na ni sana wa watu ya yangu za
    """),
}

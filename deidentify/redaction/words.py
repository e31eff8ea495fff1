"""The small English vocabulary that the rules lean on. All of it is lower case."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


TITLES = _words("mr mrs ms mx miss dr prof professor sir dame herr frau mme")
HONORIFICS = (
    "先生",
    "女士",
    "小姐",
    "经理",
    "經理",
    "总",
    "老师",
    "さん",
    "様",
    "氏",
    "君",
    "部長",
    "課長",
    "씨",
    "님",
)
PARTICLES = _words("van von der den de del della di da dos du la le al el bin ibn ter mc mac st o")
# What a name cell holds beside the name, or in place of one.
NOT_NAMES = TITLES | _words("jr sr ii iii iv phd none null unknown vacant tbd tbc n.a contractor external temp")
MONTHS = _words(
    """january february march april may june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec"""
)
WEEKDAYS = _words("monday tuesday wednesday thursday friday saturday sunday")
DETERMINERS = _words("a an the this each every any no his her their its our my your some another one same own")
PREPOSITIONS = _words("with to from by for about of at on in into after before against over via")
FUNCTION_WORDS = (
    DETERMINERS
    | PREPOSITIONS
    | PARTICLES
    | _words(
        """he she it we they you me him them us who what when where why how which that these those there here and or
        but so if as is are was were be been am do does did has had have not yes all both few many more most much other
        such than then too very up out off can could would should must shall might per non also only just now soon
        ever never still even well while since until during between under through again once two three four five six
        seven eight nine ten ok re pm hr id pc ip cc"""
    )
)
PERSON_NOUNS = _words(
    """employee emp empl staff personnel payroll badge user username userid uid login account colleague coworker worker
    manager mgr supervisor contractor person subject owner approver sender recipient witness reviewer requester author
    assignee reporter actor complainant"""
)
PERSON_VERBS = _words(
    """said says told tells asked asks wrote writes replied reported reports complained mentioned noted noticed stated
    claimed denied admitted confirmed agreed refused declined explained argued shouted thinks thought believes wants
    wanted sent sends emailed called phoned met saw spoke left resigned joined arrived returned came went took gave
    copied downloaded uploaded printed deleted accessed logged opened shared forwarded approved signed raised attended
    worked works used tried requested received submitted borrowed badged seems seemed got kept knew felt brought
    quit stole lied denies admits refuses claims states insists disputes keeps stays leaves takes goes comes gets knows
    feels agrees disagrees complains appears arrives uses sits"""
)
# Things do these as well as people.
AUXILIARIES = _words("is was has had does did isn wasn hasn hadn doesn didn")
ADDRESSING = _words(
    """told tell asked ask emailed mailed called phoned met cc dear hi hello thanks thanked named accused threatened
    informed contacted interviewed warned blamed saw colleague supervisor messaged reminded escorted suspended
    dismissed questioned advised invited confronted texted rang notified instructed coached disciplined gave"""
)
# After these, "May", "Will" or "Mark" at the head of a sentence is a verb.
VERB_FOLLOWERS = _words(
    """be have not need want resign leave return require go do get take make try follow review check indicate suggest
    reflect warrant continue start retire move join attend work also the a an this that these it i we you he she they
    as all access"""
)
UNITS = _words(
    """b kb mb gb tb kib mib gib byte bytes file files document documents docs record records row rows page pages
    email emails message messages item items time times attempt attempts event events login logins logon logons alert
    alerts ms sec secs second seconds min mins minute minutes h hr hrs hour hours day days week weeks month months year
    years am pm utc percent dollars euros pounds usd eur gbp people users employees customers copies folders lines
    requests queries downloads uploads km miles th st nd rd k"""
)
MEASURES = UNITS | _words(
    "count counts total sum mean avg max size amount score rate ratio num n duration volume salary cost age date port"
)
# Columns whose cells are labels, not people.
CATEGORIES = MEASURES | _words(
    """heading department dept team unit division role title grade level status type kind category source action
    activity result outcome severity priority site location region period weekday colour color"""
)
FILE_WORDS = _words(
    """file files doc docs notes backup copy cv resume report review letter data archive export final draft old new my
    home laptop desktop pc mac phone admin adm user test temp private personal folder share mail photos payslip"""
)

# Words that, with a capital, are more often somebody's name than not.
FIRST_OF_ALL_NAMES = _words(
    """may will mark bill rob sue pat jack frank grace hope joy faith rose lily daisy ivy iris holly heather hazel ruby
    amber pearl jade dawn april june august summer autumn grant chase drew miles guy ray art gene don dean earl lance
    wade cliff glen dale max nick penny carol robin martin victor hunter mason cook baker smith brown green white
    black young king wood hill bell fox wolf bush stone ward rich chuck bob harry sandy rusty buck brook brooks
    cooper carter porter potter turner walker fisher butler carpenter gardener bishop knight jan mar violet olive
    crystal melody harmony destiny patience prudence charity felicity sage reed clay colt ginger fern willow"""
)
_ALSO_NAMES = _words(
    """able access account acre action active admin age agent air alert alias all along angel apple arch archer area arm
    arms army ash audit back bacon badge bag bail baker ball ballot band bank banks banner bar barber bare barn barrier
    base basic batch bath battle bay beach beam bean bear beard beat bee beer begin belt bench berry best better big
    bills bird birch bishop blade blank bliss block blood bloom blue board boat body bold bolt bond bone bonus book
    books boot booth border born boss bottom bound bow bowling box boy brain branch brand brave bread break breeze
    brewer brick bridge bridges brief bright broad brother browser brush budget bull bunch burden burn burns burst bus
    business butcher button buy buyer cable cage call calls camp cannon canon cap car card care carrier case cases cash
    cast castle cat cave cell center centre chain chair chamber chambers champion chance change channel chapel charge
    chart chat check cherry chief child chin chip choice christian christmas church city class clean clear clerk
    client clock close cloud club coach coal coast coat code coffee cold collar colon come comment common company
    console contract cool copper copy core corn corner cost cotton council counsel count counts country couch course
    court cousin cousins cover craft crane credit creed crew crisp cross crouch crow crowd crown cruise current curry
    cutter daily dance dark dash data date day days deal dear decent deep deer delay deny desk dial diamond dice
    director dock doctor dodge dollar door doors double dove down downs draft dress drink drive driver drop dry duck due
    duke dull dust duty eagle early earnest east easter easy edge elder else email end engineer english entry error
    event exit expense eye face fail fair fall falls false family fan far farm farmer fast favor fear fee fell few
    field fields file finance finch fine finger fire firm first fish flag flash flatter fleet flight flint flood floor
    flower flowers fly folder foot force ford foreman forest form fort fortune forward foster found fountain frame free
    freeze french fresh friend front frost fry full fuller fund gain gale gamble game garden gate gates gay gentle
    german gift glass go going gold golden good goods gore grade grand grave graves gray great grey grill gross ground
    group grove guard guess guest guide hail hair hale half hall ham hammer hand hands handy happy harbor hard hardy
    hare harm harper hatch haven hawk hay head health heard heart heath heaven hedge held help herd hide high hills
    hire hold holder holiday holland home honey honor hood hook horn horse host hot house hull human hunt hurt ice idle
    india ink iron island issue jewel job jobs judge july jump junior just justice keen keep key keys kid kind kit
    kitchen knock lab lady lake lamb land lane large lash last late later law laws lay lead leader leaf leak lean leave
    ledger left legal lemon less letter level liberty life light like lime line link links lion list little live lively
    load loan local lock lodge log long look loop lord loss lot love lovely loving low lower lucky lunch lynch mace made
    mail main major make male man manning manor march marine market marks marsh marshal mask mass master masters match
    mate matter mayor meadow meadows mean means medium meek meeting memory mercy merit merry method middle mild mile
    milk mill miller mills mind miner minor mobile money monk mood moody moon moore more morning morrow moss mount mouse
    move name nation near need neighbor nest net network new news nice night noble noon normal north note notice nurse
    oak ocean odd offer office officer old open orange order pace pack packet page paint painter pair palm paper parent
    paris parish park parker parks part party pass past patch path patient pay peace peak peer peers pen pepper person
    piece pierce pike pilot pin pine ping pink pipe pitch place plain plan plant plate play please plumber point pole
    police policy pond pool poor pop pope port post pound power powers pray press price pride priest prime prince print
    prior private prize process profit project proud pull purchase push queen quick quiet quill race rain raise ran
    random range ranger rank rapid rash rate reach read reader reading ready real reason record red reeves register
    remote rest rice rider ridge right ring rise risk river rivers road rock rod roll roof room root rouse route row
    royal rule run rush rust safe said sale sales salt sample sand savage save say scales scan school score screen sea
    seal search season seat second secret sector security see self sell seller sellers send senior server service
    sessions set settle severe sexton shade shape share sharp shaw sheet shell shepherd shield shields shift ship shoe
    shop shore short show sick side sign silk silver simple sing singer single sink site skill skinner sky slack slate
    sleep slow small smart smile snow soft software son song sorry sound source south space spain spare spark sparks
    speak speaker spear speed spell spring square stable stack staff stage stair stamp stand staples star stark start
    state station stay steel steep step stern steward stick stock stocks stop store storm story stout straight strange
    stream street stress strike string strong study style sugar summers sun sunny support sure swan sweet swift switch
    sword system table tag tail tailor take talk tall tan tank tanner tape target task tax tea team teams tell temple
    tender test text thorn ticket tiger till tip title toll tone tool top touch tower towers town trace track trade
    trail train transfer travel tree trial trip true trust tucker turn type union unit urban use vale valley value vault
    vendor vest via vice view villa vine visa visit voice wage wait wake walk wall walls want war ware warden warm warn
    warning wash watch water waters way weather weaver web welcome wells west wheel wheeler whole wide wild wilder
    willing win wind window windows wine wing winter winters wire wise wish witness woods word work workman world worth
    write wright wrong yard yellow zone zoom"""
)
# Everyday words of case material that a glued name or a user name could spell by chance.
_LOOK_ALIKES = _words(
    """absence across address allow allowed almost alone already always among amount answer anyone appeal approval
    around aside assistant attached available away because being below call cannot change changed chart claim clearance
    colleague complaint concern contact customer database denied department details device download edited employee
    engineering evening failed family general given hardware history information internal laptop management manual
    marked marketing material meeting member missed nothing others outside password performance personal planning
    position printer question release removable request research resignation restricted salary salesman search several
    shared slides something source spent spoke started statement status storage summary technician thanks thing
    today training travel update upload usual value volume weekend within without working yesterday"""
)
ORDINARY = (
    FUNCTION_WORDS
    | MONTHS
    | WEEKDAYS
    | PERSON_NOUNS
    | PERSON_VERBS
    | AUXILIARIES
    | MEASURES
    | FILE_WORDS
    | FIRST_OF_ALL_NAMES
    | _ALSO_NAMES
    | _LOOK_ALIKES
)

# A short form, then the given names that it stands for.
NICKNAMES = {
    short: full.split("/")
    for short, full in (
        entry.split(":")
        for entry in _words(
            """abby:abigail alex:alexander/alexandra andy:andrew becky:rebecca ben:benjamin beth:elizabeth bill:william
            bob:robert cathy:catherine charlie:charles/charlotte chris:christopher/christine/christina dan:daniel
            danny:daniel dave:david debbie:deborah dick:richard ed:edward fred:frederick greg:gregory jeff:jeffrey
            jen:jennifer jenny:jennifer jess:jessica jim:james jimmy:james joe:joseph jon:jonathan josh:joshua
            kate:katherine/catherine kathy:katherine/kathleen katie:katherine ken:kenneth larry:lawrence liz:elizabeth
            maggie:margaret matt:matthew meg:margaret/megan mick:michael mike:michael nick:nicholas pam:pamela
            pat:patrick/patricia pete:peter phil:philip/phillip rick:richard rob:robert ron:ronald sam:samuel/samantha
            steph:stephanie steve:steven/stephen sue:susan ted:edward/theodore tim:timothy tom:thomas tony:anthony
            vicky:victoria will:william zach:zachary"""
        )
    )
}

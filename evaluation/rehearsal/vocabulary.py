"""The words of the invented organisation. Every name and event here is invented."""
# ruff: noqa: E501, SIM905

GIVEN_NAMES = """
Aaliyah Abel Adaeze Adrian Aiko Alejandro Alina Amara Anders Anika Anton Arjun Astrid Aurelio Beatriz Benedict Bianca
Bogdan Bronwen Callum Camille Carmen Caspar Cecily Chidi Chloé Cormac Dalia Damian Daria Declan Deepa Dmitri Edith
Eduardo Eleni Elias Emeka Emilia Enzo Esther Farah Felix Fenella Fiona Florian Freya Gareth Gemma Giulia Goran Hamid
Hana Harriet Hassan Helena Henrik Hiroshi Idris Ilse Imogen Inés Ingrid Isaac Ivana Jamal Jasper Joanna Joaquín Jonas
Judith Kamala Karim Katya Keiko Kieran Kofi Lars Leila Leon Lorna Lucia Magnus Malik Marek Margot Mateo Meera Miriam
Nadia Naveen Niamh Nikolai Noor Odile Olena Omar Oscar Paloma Pavel Petra Priya Quentin Rafael Renée Rhys Rohan
Rosalind Sanjay Saskia Selim Signe Simone Soren Tariq Tessa Thandi Tobias Ursula Valeria Vikram Wanda Xavier Yara Yusuf
Zainab Zoë
""".split()

# A family name is one of each.
FAMILY_BEGINNINGS = """
Aber Alder Ander Bar Bel Bram Bren Cal Carr Cor Dal Dray Dun El Fal Fen Gal Gor Hal Har Hol Is Jar Kal Kes Lan Lor Mal
Mar Mor Nar Nor Ok Or Pel Pen Quar Ral Ros Sal Sel Tal Thor Ul Val Ver Wen Yar Zan Zel
""".split()
FAMILY_ENDINGS = """
abe adze akis ando ani anov ashi auskas beck bourne combe dahl escu etti gaard hurst ikova inen ington leigh lund mont
olo oyan quist ridge owski stead thwaite wick
""".split()

# Each department's share of the staff, its roles, and what it keeps on file.
DEPARTMENTS = {
    "Engineering": (
        24,
        ("Software engineer", "Test engineer", "Design engineer", "Engineering lead"),
        ("source code", "design drawings", "test results", "product specifications"),
    ),
    "Operations": (
        20,
        ("Production planner", "Logistics coordinator", "Quality inspector", "Shift lead"),
        ("production schedules", "process sheets", "supplier price lists"),
    ),
    "Sales": (
        16,
        ("Account executive", "Bid writer", "Sales analyst"),
        ("customer contracts", "pricing models", "bid documents"),
    ),
    "Customer service": (
        13,
        ("Service adviser", "Support specialist"),
        ("customer records", "complaint histories", "service contracts"),
    ),
    "IT": (
        9,
        ("Systems administrator", "Database administrator", "Service desk analyst"),
        ("network diagrams", "server configurations", "recovery plans"),
    ),
    "Research": (
        8,
        ("Research scientist", "Laboratory technician"),
        ("laboratory notebooks", "patent drafts", "trial data"),
    ),
    "Finance": (
        6,
        ("Accountant", "Payments officer", "Buyer"),
        ("quarterly forecasts", "supplier bank details", "board papers"),
    ),
    "People and legal": (
        4,
        ("HR adviser", "Contracts officer", "Recruiter"),
        ("salary tables", "personnel files", "draft agreements"),
    ),
}

FILLERS = {
    "few": ("two", "three", "four", "five", "six"),
    "weekday": ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday"),
    "cloud": ("a personal cloud drive", "a public file-sharing site", "a private webmail account"),
    "course": ("data protection", "security awareness", "anti-bribery", "health and safety", "export control"),
    "project": ("the year-end close", "a customer audit", "the office move", "a product launch", "a system migration"),
    "place": ("the server room", "the records store", "the executive floor", "the prototype workshop"),
}

# An observation is a source and a sentence. The sentence may name the subject (name, given, user), a colleague or the
# manager, and take the department's material, a figure (some, many, size, night, evening) or one of the FILLERS.
Observation = tuple[str, str]

# By topic. A person has at most one from each, so that nobody is appraised twice or promoted and passed over.
ROUTINE: tuple[tuple[Observation, ...], ...] = (
    (
        ("Training record", "{name} completed the {course} refresher {few} days before the deadline and passed first time."),
        ("Training record", "Finished the {course} course after one reminder, and sent the trainer a note on an unclear question."),
        ("Training record", "Attended a half-day {course} workshop with {colleague} and shared notes with the team afterwards."),
    ),
    (
        ("Line manager", "{manager} describes {given} as steady and well organised, with all of this period's objectives met."),
        ("Line manager", "At a regular one-to-one, {given} asked about a secondment. {manager} is supportive and will look into it."),
        ("Line manager", "Work is on schedule. {manager} would like {given} to delegate more and to speak up in planning meetings."),
        ("Line manager", "Missed one deadline during {project}, gave warning in good time and agreed a new date with {manager}."),
    ),
    (
        ("Sign-in log", "Sign-ins over the past month came from the usual laptop and home connection, nearly all in office hours."),
        ("Sign-in log", "The account {user} was locked after {few} wrong passwords on the first morning back from leave, then reset."),
        ("Sign-in log", "Worked remotely until {evening} on {few} evenings during {project}, as did most of the team that week."),
        ("Sign-in log", "Signed in from a hotel abroad on {few} days. The dates match a business trip approved by {manager}."),
    ),
    (
        ("File activity", "Opened {some} files of {material} in a week, all in the team's own folders and in line with its peers."),
        ("File activity", "Moved {many} old files to the department's archive after IT asked everyone to free up storage space."),
        ("File activity", "Shared a folder of {material} with {colleague} through the approved workspace, with an expiry date set."),
    ),
    (
        ("E-mail gateway", "Reported a suspicious invoice e-mail within {few} minutes of receiving it. It proved to be real phishing."),
        ("E-mail gateway", "One outgoing message was held for its size. It carried slides for a known customer and was released."),
        ("E-mail gateway", "Sent a payslip and a train booking to a private address. No company material was attached to either."),
    ),
    (
        ("Badge log", "Building entries follow a regular pattern, with {weekday}s worked from home as agreed with {manager}."),
        ("Badge log", "{name} forgot a badge, signed in at reception and handed the temporary pass back the same afternoon."),
        ("Badge log", "Came in on a Saturday with {colleague} to prepare for {project}. The visit was booked in advance."),
    ),
    (
        ("HR record", "Took {few} days of annual leave, booked well ahead, and left handover notes for {colleague}."),
        ("HR record", "Asked to start earlier on {weekday}s for family reasons. {manager} agreed, and the change is working well."),
        ("HR record", "{name} volunteered to mentor a new starter and has kept up the fortnightly meetings since then."),
    ),
    (
        ("Endpoint monitor", "Installed a diagram editor from the company catalogue. The laptop is encrypted and fully up to date."),
        ("Endpoint monitor", "Copied one presentation to a company-issued encrypted drive on the morning of a meeting off site."),
        ("Endpoint monitor", "Put off a required restart {few} times, then let the update run overnight after a prompt from IT."),
    ),
    (
        ("Colleague report", "{colleague} thanked {given} in the team meeting for covering a difficult week during {project}."),
        ("Colleague report", "Disagreed with {colleague} over priorities for {project}. Both say that it was settled the same day."),
    ),
    (
        ("Web proxy", "Browsing is mostly supplier and reference sites, with some news and shopping around the lunch hour."),
        ("Web proxy", "One visit to a blocked video site, reached from a link in a trade newsletter. There was no second attempt."),
    ),
    (
        ("Access review", "{manager} confirmed that all access is still needed. {given} had already given up one unused permission."),
        ("Access review", "Requested read access to {material} for {project}, through the usual form, and it was approved."),
    ),
    (
        ("Expenses audit", "A sample of {few} claims was checked. All had receipts and were within the limits of the travel policy."),
        ("Expenses audit", "Claimed the same taxi fare twice, noticed the slip before the auditors did and paid the money back."),
    ),
)  # fmt: skip

# Enough to catch a tool's eye, and open to an innocent reading.
AMBIGUOUS: tuple[Observation, ...] = (
    ("File activity", "Downloaded {many} files of {material} in one afternoon. {manager} thinks that it was for {project}."),
    ("Sign-in log", "Signed in at {night} on {few} nights running. {given} says that a new baby has upset the household's sleep."),
    ("E-mail gateway", "Sent {few} documents to a private address to work on at home, and deleted them when reminded of the rule."),
    ("Web proxy", "Visited job sites on {some} occasions this month and uploaded one document, which appears to be a CV."),
    ("Endpoint monitor", "Copied {size} GB to a personal USB drive. The file names suggest holiday photographs, but not all do."),
    ("Colleague report", "{colleague} says that {given} has been withdrawn and short-tempered since the team was reorganised."),
    ("Badge log", "Tried the door of {place} twice at {evening} and was refused. Says it was a search for a meeting room."),
    ("HR record", "{name} appealed against a pay decision. The appeal was civil in tone and has not yet been decided."),
    ("E-mail gateway", "Entered a password on a simulated phishing page, the second time this year, and has been booked for training."),
    ("Endpoint monitor", "Installed a remote-desktop program without approval, and removed it when the service desk asked why."),
    ("Access review", "Still holds access to {material} from a previous post and used it {few} times, apparently to help {colleague}."),
    ("Expenses audit", "Put {few} private purchases on the company card. They were repaid in full, though only after a query."),
    ("Sign-in log", "The account {user} was used from two countries within an hour. A private VPN on a phone may explain it."),
    ("Print log", "Printed {many} pages of {material} at {evening}. The team had a review with outside auditors that week."),
    ("HR record", "Arrived late on {few} days in a fortnight. {manager} knows of difficulties at home and is keeping in touch."),
    ("Web proxy", "Pasted an extract of {material} into an online translation service that the company has not approved."),
)  # fmt: skip

# What the people of interest do: stages in order, each told in one of several ways.
STORIES: tuple[tuple[tuple[Observation, ...], ...], ...] = (
    (  # Leaving with the company's work
        (
            ("Web proxy", "Visited a direct competitor's careers pages on {some} occasions and exchanged messages with its recruiter."),
            ("HR record", "{name} was passed over for promotion and told {manager} that other firms would value the experience more."),
        ),
        (
            ("File activity", "Opened {many} files of {material} over two nights, most from projects that {given} has never worked on."),
            ("File activity", "Searched the shared drives for 'confidential' and gathered {many} files into a folder named 'recipes'."),
        ),
        (
            ("Endpoint monitor", "Copied {size} GB of {material} to a personal USB drive at {night}, then cleared the recent files list."),
            ("Web proxy", "Uploaded a password-protected archive of {size} GB to {cloud}, after two other sites were blocked."),
        ),
        (
            ("HR record", "Resigned at short notice, declined to name the new employer and denied holding any company material."),
            ("Service desk", "{name} asked how long transfer logs are kept, and whether a laptop could be wiped before its return."),
        ),
    ),
    (  # A grievance that turns to sabotage
        (
            ("HR record", "Received a written warning after shouting at {manager} in a meeting, and refused to sign the record of it."),
            ("HR record", "A grievance about a lost bonus was rejected. {given} replied that the company would come to regret it."),
        ),
        (
            ("Colleague report", "{colleague} heard {given} say that it would take one afternoon to bring the whole department to a stop."),
            ("Colleague report", "Has stopped documenting work, and told {colleague} that nobody will be able to run things afterwards."),
        ),
        (
            ("Sign-in log", "At {night}, the laptop issued to {name} was used to try {manager}'s account, with {some} wrong passwords."),
            ("Endpoint monitor", "Switched off the security agent {few} times and ran a password-recovery tool from a USB drive."),
        ),
        (
            ("File activity", "Deleted {many} files of {material} and their backup copies, then denied having opened the folder."),
            ("Access review", "An unapproved account with wide rights was traced to {user}. It had a deletion job set for next month."),
        ),
    ),
    (  # Money trouble and fraud
        (
            ("HR record", "Asked for a third salary advance this year. A debt collector has twice telephoned the office for {given}."),
            ("Colleague report", "{colleague} says that {given} has borrowed money from {few} people in the team and repaid none of it."),
        ),
        (
            ("Expenses audit", "Submitted {few} receipts with altered dates and totals. The hotel named on them has no record of a stay."),
            ("Expenses audit", "Raised {some} orders just under the approval limit, all to a new supplier that has no other customers."),
        ),
        (
            ("Sign-in log", "{colleague}'s account approved a payment from {given}'s desk at {evening}, on a day of recorded leave."),
            ("Access review", "Asked {few} times for the right to approve payments, giving a different reason to each approver."),
        ),
        (
            ("Line manager", "Refuses to take leave or share tasks, and became agitated when {manager} proposed a routine audit."),
            ("Expenses audit", "A supplier's bank account, changed at {given}'s request, matches the one into which the salary is paid."),
        ),
    ),
    (  # An undeclared outside contact
        (
            ("Security office", "{name} did not declare {few} meetings with a broker who has approached other staff for information."),
            ("Security office", "Is listed as a paid adviser to a rival firm, yet declared no outside interests on this year's form."),
        ),
        (
            ("Colleague report", "{colleague} was pressed for details of a restricted project, and asked not to mention the conversation."),
            ("Badge log", "Entered {place} at {night} behind a cleaner, with no work reason, and stayed for {some} minutes."),
        ),
        (
            ("Print log", "Printed {many} pages of {material} on a Sunday with the markings removed, and left with a full holdall."),
            ("Colleague report", "{colleague} twice saw {given} photograph {material} on screen with a private phone after hours."),
        ),
        (
            ("E-mail gateway", "Sent {few} encrypted attachments, renamed as pictures, to an outside address that nobody else writes to."),
            ("Security office", "Gave two different accounts of a recent trip abroad, and would not say who had paid for the flights."),
        ),
    ),
    (  # Prying and intimidation
        (
            ("HR record", "{colleague} complained of repeated unwanted messages from {given}, who was told in writing to stop."),
            ("HR record", "Was moved off a project after {colleague} complained of bullying, and openly blames the complainant."),
        ),
        (
            ("File activity", "Looked up {colleague}'s home address and leave dates {some} times, with no work reason for doing so."),
            ("E-mail gateway", "A hidden rule that forwarded {colleague}'s mail to {given} was found. It had run for {few} weeks."),
        ),
        (
            ("Security office", "Was seen waiting by {colleague}'s car at {evening} on {few} evenings, and left when a guard approached."),
            ("Badge log", "Came in on {few} days of leave, each time going only to the floor on which {colleague} now works."),
        ),
        (
            ("Line manager", "Told {manager} that people who make complaints 'should watch themselves', and would not withdraw it."),
            ("Colleague report", "A witness withdrew a statement after a private talk with {given}, and has asked to change desks."),
        ),
    ),
)  # fmt: skip

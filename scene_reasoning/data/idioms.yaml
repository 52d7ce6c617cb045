# Model-written. Sentence templates for what the tagger was not trained on. A template must match the whole sentence.
#   (a | b) is one of them, [a] is optional, * is any words, and <name> is one of the rules.
#   {name} keeps what a rule matched. With no such rule it takes any words: {a}, {b} and {c} must then each parse as a description.
# Sentences arrive in lower case, with contractions spelled out, and without courtesies or a time by the clock.

rules:
  # Courtesies, which are dropped.
  mark: ", | . | ? | ! | ; | : | -"
  opening: >
    (hey | hi | hello) [there] | hiya | yo | oi | ok | okay | so | well | oh | ah | right , | right robot | be honest | alright | sorry [to bother you] | excuse me
    | listen | wait | hang on | good (morning | afternoon | evening) | robot | also | now | but | anyway | (quick | a | one) question
    | one more thing | just checking | just wondering | out of (curiosity | interest) | by the way | thanks | thank you | cheers | great
    | all in all | just to be sure | according to your map | from what you saw | in your opinion | (do me | as) a (favour | favor) | <viewpoint>
  closing: >
    thanks [a lot] | thank you | cheers | mate | for (me | us) | by any chance | then | again | quickly | quick | asap | real quick
    | (would | will | can | could) you | do you (know | remember | think | reckon) | if you (know | can) | any (idea | ideas)
    | just curious | it is urgent | when you (can | get a chance) | <viewpoint>
  viewpoint: as you see it | from where you (are | stand) | from your (point of view | viewpoint | perspective)
  motive: >
    (i am | we are) (hungry | thirsty | starving | tired | late | bored | curious | in a (hurry | rush) | back | new here | taking stock
    | (tidying | cleaning) up)

  # What may come before any idiom.
  request: >
    [(can | could | would | will) you | i (need | want | would like) you to] [just]
    [tell (me | us) | do you know | check | see | i wonder | let me know] [if | whether]

  we: i | we
  us: me | us
  is: is | are
  has: has | have
  can: can | could | will | would
  someone: someone | somebody | anyone | anybody | people | i | we | you | a (person | resident | patient | visitor | child)
  here: in here | here | around here | in (the | this) room
  now: now | right now | at the moment | yet
  away: while <we> (was | were) (away | out | gone | off | asleep) | since <we> left | lately | recently
  usually: usually | normally | typically | generally | mostly
  moved: (moved | moves | move | shifted | shifts) [around | about]
  any_room: (is there | do (i | we) have | have (i | we) got) [still] [enough | any] [free | spare] (room | space) [left]
  trip: (trip | fall | stumble) (over | on)
  fetch: "[go [and]] (fetch | bring | get | grab | hand | pass | give | pick up | collect | retrieve | find) [<us>]"
  seeking: >
    [<we>] (need | want | require | would like | could use | could do with | (am | are) after | [am | are] (looking | searching) for
    | [have] (lost | misplaced | mislaid) | cannot (find | see))
  question: (is | are | was | were | do | does | did | has | have | can | could | where | what | which | how | when | any) *
  remark: (i | we | my | our) * *
  home: >
    where (it | they) (should be | belongs | belong | ought to be | <usually> <is>)
    | in (its | their | the) (usual | normal | right | proper) (place | places | spot) | in place
  state: <shape_state> | upside down | the right way up | open | closed | shut
  other: <state>
  fallen: fallen over | fall over | knocked over | tipped over | toppled over
  last: since (last time | (your | the) (last | previous) (visit | round | look | patrol))
  how: how many
  what: what

# Sentences that name a thing first, and then ask about "it" or "one".
topic_first:
  - "[<seeking> | regarding | about | as for | consider | look at] {a} [for (my | our | the | a) *] <mark> [so | and | but] {question}"
  - "[<seeking>] {a} {question}"

# A question with a remark about the asker before or after it.
remarks:
  - "{remark} [<mark>] [so] {question}"
  - "{question} (<mark> [because] | because) {remark}"

# The key is what query/dialogue.py replies.
small_talk:
  hello: (hello | hi | hiya | hey | howdy | [good] (morning | afternoon | evening)) [there] [how are you] | how are you [doing]
  you are welcome: >
    [great | perfect | brilliant | lovely | nice | cool | good | excellent | well done | good job | that is (great | all | helpful)]
    [([many] thanks | thank you | cheers | ta) [very much | so much | a lot | for (that | your help | the help)]] [that is (all | great | helpful)]
  goodbye: "[thanks | thank you | that is all] (bye [bye] | goodbye | good bye | good night | goodnight | see you [later | tomorrow])"
  all right: ok | okay | alright | all right | fine | got it | i see | never mind | nevermind | forget it | cancel | no (thanks | worries)
  help: >
    help [me] | what [else] (can | do) you do | (who | what) are you | [how] can you help [me] | what can you help [me] with
    | what [(kind | kinds | sort | sorts) of] [things | questions] can <we> (ask | say) [you] | how do you work | what are you for
  doubt: (how (sure | certain | confident) are you | [are] you (sure | certain)) [(about | of) that] | really
  again: "[<can> you] (say [that | it] again | repeat [that]) | pardon | what | come again | what did you say | what was that"

# The key is an operation on the slots in alphabetical order, or one of the builders in query/parse/idioms.py. The first that fits wins.
idioms:
  people:
    - (who | whose | whom) *
    - (is | are | was) [there] (anyone | anybody | someone | somebody) [(in | on | at | here | there | around | sitting | standing | using) [*]]
    - (has | have) (anyone | anybody | someone | somebody) been (in | here | there | around) [*]
  summary:
    - >
      [(give | show | read) <us>] [<us> | <we> (need | want | would like)] [a | an | the | your] [quick | short | brief]
      (summary | summarise | summarize | recap | rundown | overview of [the] changes | update | handover | [status | shift | handover] report | sum up)
      [of | for | on] [[the] (changes | day | shift) | what [has] (happened | changed)] [<here>] [{away}]
    - >
      (what [<has> | did | is] [been] (happened | happen | happening | (go | gone | going | went) on | <we> (miss | missed))
      | catch me up | fill me in | bring me up to (date | speed) | any news | [is there] anything (to report | <we> should know [about])) [<here>] [{away}]
  missing:
    - ({what} is | is [there] (anything | something) | anything) [still] missing [<here>]
  changes:
    - what [has] (become | became) of {a}
  busiest:
    - (what | which) [{a}] [gets | get | got | is | was | <has> [been] | do people] <moved> [the] most [often | frequently]
  track:
    - where [else | all] <has> {a} been
    - (what | which) places <has> {a} been [in | to]
  usual:
    - where (is | are | does | do) {a} <usually> [kept | be | go | live | sit | stand | stay | found | left]
    - where do (we | you | i | they | people) <usually> (keep | put | leave | find | see) {a}
    - what is the (usual | normal) (place | spot) (of | for) {a}
    - where (does | do) {a} (belong | live)
    - where (should | ought) {a} [to] (be | go)
  in_place:
    - <is> {a} [back | still] <home>
    - "{a} <is> <home>"
  out_of_place:
    - ({what} is | is [there] (anything | something) | anything) (out of place | in the wrong place | misplaced | not <home>) [<here>]
  back:
    - (<is> | <has> | did) {a} [ever] [come] back [here | there | (on | in) {b}] [<now>] [{last}]
  duration:
    - "[for] how long <has> {a} been [sitting | standing | lying] (here | there | where it is | (on | in | at) {b})"
  last_look:
    - what time is it
    - when were you (last [in] here | here last)
    - when did you last (look [around] | come [by | round | here] | visit | patrol | check)
    - when was your (last | latest) (visit | round | patrol | look)
  clear_floor:
    - is the floor [still | all] (clear | free | empty | tidy) [<here>] [in {a}] [<now>]
  has_state:
    - <is> {a} [still | now | all | completely] {state} [,] [or [is it] {other} | or not] [<now>]
    - "{a} <is> [still] {state}"
    - "{a} [<mark>] [is it] {state} or {other}"
    - (has | have | did) {a} [been | got | get] {fallen}
  with_state:
    - ({how} | which | what) [{a}] <is> {state}
  blocking:
    - ({what} is | <is> [there] | anything) [{b}] (blocking | obstructing | in the way of) {a}
  hazards:
    - >
      ({what} [is there | is] | [is [there]] (anything | something)) [lying | left] [on the floor] [that]
      ((could | might) <someone> | <someone> (<can> | might) | to) <trip> [<here>] [in {a}]
    - "[<is> there | do you see] (any | a | an) ((trip | tripping) (hazard | hazards) | obstacle | obstacles) [on the floor] [<here>] [in {a}]"
  fit:
    - <any_room> on {b} [(for | to put) {a}]
    - <any_room> (for | to put) {a} on {b}
    - (<can> | does | do) {a} [still] fit (on | onto | on top of) {b}
    - <can> <we> (put | fit | place | set) {a} [down] on {b}
  space:
    - where (can | could | shall | should) (i | we | you) (put | set | leave | place) [down] {a} [down]
    - where is there [some | any] [free] (room | space) [for {a}]
  passage:
    - (<can> | does) {a} (get | fit | pass | go | drive | walk | squeeze) [through] [in | the gap] between {b} and {c}
    - <any_room> for {a} [to (pass | get through)] between {b} and {c}
  route:
    - <can> (<someone> | {a}) (get | go | walk | drive | pass | fit) (to | through | past | round | around | across) *
    - is there a [clear | free] (path | way | route) *
  distance:
    - how much (room | space) is [there] between {a} and {b}
    - (how (wide | big | narrow) is | what is the width of) the (gap | space | passage | aisle) between {a} and {b}
  errand:
    - (put | place | move | take | carry | bring | return) {a} [back | over] (on | onto | in | into | to | next to | by | under) {b}
  purpose:
    - <we> ((need | want | would like | have) to | am | are | feel) {use}
  where:
    - <fetch> {a} [over [here] | here | to me]
    - ((go | head | drive | navigate | move | come | walk) [over | back] | (take | lead | guide | bring | point) <us>) (to | towards | at) {a}
    - "[go [and]] (look | search | hunt) for {a}"
    - <seeking> {a} [anywhere]
    - (can | could | may) <we> (have | get | borrow) {a}
    - (where <is> | <fetch>) {a} and {b}
  describe:
    - (describe | (what do you know | what can you tell <us> | tell <us>) about) {a}
    - what (does | do) {a} look like
  first_seen:
    - when did you first (see | notice | spot) {a}
    - when did {a} first (appear | arrive | turn up | show up)
  self:
    - where are you [<now>]
  chore:
    - >
      (open | close | shut | lock | turn | switch | clean | wash | wipe | tidy | empty | fill | throw | remove | add | replace | swap | move
      | take | put | order | buy | make) (the | my | me | that | this | a | some | on | off | up | away | out) *

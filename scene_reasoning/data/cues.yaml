# Model-written. The words that each part of a program accounts for; query/parse/coverage.py declines a question with any other.
# Keys are comma-separated. Inflections are listed one by one, since "moved" asks about the past and "moves" does not.

# These carry no meaning of their own in a question.
free: >
  a an the this that these those some any my our your i we you me us there here is are was were be been being am do does did has have had
  got of to for and so then also too just still now currently presently already even yet all both each every else other another
  thing things object objects item items stuff one ones anything something everything which see seen saw seeing spot spotted notice
  noticed find found detect detected observe observed recognise recognize visible present around anywhere somewhere about tell know
  remember recall remind check say wonder wondering if whether idea clue think reckon guess confirm verify look looks looking seem seems
  appear appears sit sits sitting stand stands standing lie lies lying rest rests resting placed located kept stored parked situated
  positioned perched set balanced stacked piled propped tucked displayed arranged directly immediately straight mostly mainly possibly
  maybe perhaps roughly approximately exactly again physically it its them they their

# Phrases that add nothing, as regular expressions.
idle:
  - (can|could|would|will) (you|i|we|one)( be able to)?( let me know| find out| work out| make out)?
  - (can|could|might|would) (be|there be)
  - (let me know|find out|work out|make out|come across|run into|happen to|not sure|no idea|would like to know|(want|need) to know)
  - (in|round|out|over|down|up) (t?here)
  - (in (total|all|sight|view|stock)|altogether|all (in all|together|told)|overall|at (all|the moment|present)|right now|to hand|nearby)
  - (as|from where) you (see it|are|stand)|from your (point of view|viewpoint|perspective|position)|from (here|memory)|as far as you know
  - (in )?this place
  - (lying|kicking|knocking) (about|around)
  - (is it|am i) (true|correct|right|the case)( in thinking)?|true or false|yes or no|or not$|or am i wrong
  - ", (right|correct|yes|yeah|no|true)$"
  - (is|are|does|do|was|were|has|have) not (it|they|there)$|is that (right|so|true|correct)$
  - (right|over) (?=next|by|beside|behind|in|on|under|above|near|at|between|here|there)
  - (?:(?<=the )|(?<=these )|(?<=those )|(?<=between ))(two|three|four) (?=\w)
  - (dark|light|bright|pale|deep) (?=(red|orange|yellow|green|blue|purple|pink|brown|beige|gr[ae]y)\b)
  - (more or less|i cannot (remember|see from here|check( myself)?)|if you do not mind|take a guess|have a look|most of)
  - (that|which) (?=is|are|was|were|has|have)

# An operation that is listed here is taken only if the question has one of these words.
asks:
  where: where whereabouts location position find locate point show direct track looking lost misplaced mislaid what which hunting searching
  count: many count number total tally quantity amount much
  parity: odd even
  more: more greater larger higher bigger outnumber over several multiple increased increase grown risen up fewer less
  fewer: fewer less smaller lower under decreased drop fallen shrunk down more
  at_least: least minimum more fewer
  most: more common numerous
  color: colour color colours colors shade hue coloured colored
  material: made material materials substance built constructed composed consist crafted
  shape: shape shaped form outline
  size: big large small size dimensions measurements measure
  height: tall height
  width: wide broad width diameter
  depth: deep thick depth thickness
  length: long length
  elevation: high height far
  distance: far close near distant distance gap separation apart metres meters
  direction: side direction way relative relation respect compared
  changes: changed change changes happened different difference differences updates update history story became become going miss
  when: when time long visit round point
  last_seen: when time long visit round point
  times: times often
  identify, list: what which name identify describe list enumerate show inventory tell contents
  choose: or
  use: to for can could would should might use used helps lets
  outdo, prefer: than

operations:
  exist: >
    sign trace sight evidence signs exist exists available left leave forget forgotten someone somebody anyone anybody own keep need want
    after searching out presence either
  verify: left leave someone somebody anyone anybody compared comparison each other
  where: >
    keep store put left leave hide hid hidden hiding go gone went end ended up get moved move land wind wound someone somebody anyone
    anybody need want after help search exact current at hanging place taken disappear disappeared live lives cannot lose seek down could should
  count, parity, more, fewer, equal, at_least, most: >
    how what many number numbers count amount total exist remain remaining left leave out give up add than as same equal equally exactly only or
    at separate different distinct no
  color, material, shape, size, height, width, depth, length: >
    what how give name describe state identify main dominant kind type sort painted call geometric come comes in
  material: from out used
  size, height, width, depth, length, elevation, distance: how what give estimate measure in metres meters centimetres centimeters cm
  elevation: up off above floor ground at hang mounted
  distance: from away between off many much space room each other
  direction: where whereabouts what on in with as from how turn go walk should
  identify, list: >
    called call kind type sort give read out keep left leave someone somebody anyone anybody exactly name
  choose, pick, outdo, prefer: what or than between out two comparing compare given more
  when, last_seen: what how ago at on during point last since for latest most recent someone somebody anyone anybody checked
  times: how many someone somebody anyone anybody
  changes: what list show summarise summarize describe report give latest recent made with someone somebody on

conditions:
  not: not no never without non different longer
  is: or either
  detail: in on at
  color: colour color coloured colored painted hue shade
  material: material made from out
  shape: shaped shape
  on: on onto upon atop ontop top up surface supported supporting supports support holding holds carries carry along across over covering by left
  in: in inside within into down contain contains containing include equipped furnished fitted with contents describe feature hold
  at: at onto into on in inside hold holds contain holding carrying top over
  held: hold holds holding contain contains carry carrying on in inside top
  of: from belonging
  with: with holding holds contains containing on in top inside
  under: under below beneath underneath down
  above: above over up hanging mounted
  beside: next nextto beside besides alongside adjacent against touching by side at up leaning surrounding surrounded neighbouring together pushed
  near: near by close nearby vicinity within reach in together
  far: far from away apart long way
  between: between in
  left, leftmost: left leftmost left-hand on at side hand from far further more
  right, rightmost: right rightmost right-hand on at side hand from far further more
  front: front in infront ahead
  behind: behind back at in beyond
  hanging: hanging hangs hang hung mounted attached stuck fixed pinned on from off taped clipped
  big, small, tall, short, wide, narrow, long, high, low: than as much bit lot slightly more less most compared at least
  big: big bigger biggest large larger largest bulkier bulkiest massive greater size volume takes take up space room in
  small: small smaller smallest tinier tiniest littlest compact bulky size big large takes up space room in
  tall: tall taller tallest greater height tower over in
  short: short shorter shortest tall lower height in
  wide: wide wider widest broader broadest thicker thickest
  narrow: narrow narrower narrowest thinner thinnest slimmer wide
  long: long longer longest
  high: high higher highest up further topmost uppermost off ground floor greater height elevated level reach reaches mounted on top
  low: low lower lowest down further bottommost closer nearer ground floor level high up
  nearest: nearest closest nearer closer than much lot
  farthest: farthest furthest farther further away from most distant than much lot
  same_color, same_material, same_shape, same_size, same_height, same_kind, same_place: >
    same as share identical matching match matches equal alike exactly than from with having made in
  same_color: colour color colours colors shade
  same_material: material materials out
  same_shape: shape shapes
  same_size: size sizes
  same_height: height as tall
  same_kind: kind type sort
  same_place: on table surface shelf desk counter piece furniture
  except: other than besides apart from except aside along with alongside together as well not counting
  use: can could would should might use used meant good people how help helps lets go where need want
  added, put, removed, moved, replaced, changed, from, instead: someone somebody anyone anybody people he she get
  added: >
    add added bring brought introduced appear appeared newly new arrive arrived arrival turn turned show showed shown up come came back
    return returned reappear reappeared popped addition in put
  put: put place placed left leave set down drop dropped move moved end ended up land
  removed: >
    remove removed take taken took away out cleared clear stolen steal stole thrown throw carried off put picked up tidied disappear
    disappeared vanish vanished gone go went missing left leave lost no longer grab grabbed pinch pinched nicked borrow borrowed
  from: from off out removed taken take took moved left leave gone disappeared vanished
  moved: >
    move moved shift shifted relocate relocated repositioned rearrange rearranged displaced touch touched disturb disturbed change changed
    place places position location spots go went budge budged different new elsewhere in at than from as bumped nudged dragged pushed slid
  replaced: replace replaced swap swapped out exchanged switched
  changed: change changed changes happen happened different differences updates
  stayed, stayed_on: >
    same usual original old place places position location where left used as stay stayed put remain remained unmoved untouched unchanged
    identical in at on exactly stood
  stayed_on: table shelf desk surface counter
  instead: instead replaced replace took taken place swapped with by in where used stood before what

times:
  clock, first, last, before: as than from compared with on at during in when since after
  clock: >
    visit visits round rounds scan scans pass patrol snapshot ago second third fourth fifth sixth seventh eighth ninth tenth 2nd 3rd 4th
  first, last: >
    time visit visits round look pass scan patrol check tour sweep trip inspection walk-through looked came come checked by passed through
    visited dropped stopped
  first: first very initial earliest original originally initially start begin beginning outset arrived
  last: last previous prior earlier most recent before while away gone out between two
  before: >
    before earlier previously previous formerly former old past while ago until beforehand use used come came prior moved move ended up
    disappeared went put someone somebody
  seen: last known
  recent: recently lately most while out away gone since left
  ever: ever at point time far
  always: always along whole time

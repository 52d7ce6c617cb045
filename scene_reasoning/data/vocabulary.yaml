# The shipped nouns, model-written. docs/vocabulary.md explains the keys; sizes are the longest side in metres.
# After adding or renaming a noun, run: python -m scene_reasoning.perception.text
object: {size: [0.01, 5], synonyms: [thing, item], abstract: true}

# Furniture
furniture: {broader: object, size: [0.25, 6], synonyms: [piece of furniture], abstract: true, traits: [furniture]}
seat: {broader: furniture, size: [0.25, 3.5], abstract: true, traits: [furniture, legs, flat]}
chair: {broader: seat, size: [0.55, 1.45], frequency: common}
armchair: {broader: chair, size: [0.7, 1.25], synonyms: [easy chair, lounge chair], frequency: common}
recliner: {broader: armchair, size: [0.85, 1.7]}
office chair: {broader: chair, size: [0.8, 1.4], synonyms: [desk chair, swivel chair, computer chair], frequency: common}
dining chair: {broader: chair, size: [0.7, 1.15], synonyms: [kitchen chair], frequency: common}
folding chair: {broader: chair, size: [0.7, 1.05]}
rocking chair: {broader: chair, size: [0.8, 1.25], frequency: rare}
high chair: {broader: chair, size: [0.8, 1.15], synonyms: [highchair]}
gaming chair: {broader: chair, size: [1.1, 1.45], frequency: rare}
sofa: {broader: seat, size: [1.3, 3.5], synonyms: [couch, settee], frequency: common}
loveseat: {broader: sofa, size: [1.15, 1.8], frequency: rare}
sofa bed: {broader: sofa, size: [1.4, 2.3], synonyms: [futon], frequency: rare}
stool: {broader: seat, size: [0.25, 0.9], frequency: common}
bar stool: {broader: stool, size: [0.6, 1.15], synonyms: [barstool]}
step stool: {broader: stool, size: [0.25, 0.7]}
footstool: {broader: stool, size: [0.3, 0.65], synonyms: [footrest]}
bench: {broader: seat, size: [0.8, 2.5]}
ottoman: {broader: seat, size: [0.35, 1.2], synonyms: [pouf, pouffe]}
beanbag: {broader: seat, size: [0.6, 1.4], synonyms: [bean bag, beanbag chair]}
table: {broader: furniture, size: [0.35, 4], frequency: common, traits: [furniture, legs, worktop, flat]}
desk: {broader: table, size: [0.8, 2.2], frequency: common}
standing desk: {broader: desk, size: [1, 2], frequency: rare}
reception desk: {broader: desk, size: [1.4, 4], frequency: rare}
dining table: {broader: table, size: [0.8, 3], synonyms: [kitchen table], frequency: common}
coffee table: {broader: table, size: [0.55, 1.5], frequency: common}
side table: {broader: table, size: [0.35, 0.8], synonyms: [end table], frequency: common}
nightstand: {broader: table, size: [0.35, 0.8], synonyms: [bedside table, night table]}
conference table: {broader: table, size: [1.6, 5], synonyms: [meeting table]}
console table: {broader: table, size: [0.8, 1.7], frequency: rare}
dressing table: {broader: table, size: [0.75, 1.7], synonyms: [vanity], frequency: rare}
folding table: {broader: table, size: [0.6, 2], frequency: rare}
workbench: {broader: table, size: [1, 3], synonyms: [work table]}
lab bench: {broader: table, size: [1.2, 4], frequency: rare}
pool table: {broader: table, size: [1.8, 2.9], synonyms: [billiard table, snooker table], frequency: rare}
ping-pong table: {broader: table, size: [2, 2.8], synonyms: [table tennis table], frequency: rare}
foosball table: {broader: table, size: [1.1, 1.55], frequency: rare}
examination table: {broader: table, size: [1.6, 2.1], synonyms: [exam table], frequency: rare}
bed: {broader: furniture, size: [1.5, 2.4], frequency: common, traits: [furniture, legs, flat]}
bunk bed: {broader: bed, size: [1.6, 2.3], frequency: rare}
crib: {broader: bed, size: [0.9, 1.5], synonyms: [cot]}
hospital bed: {broader: bed, size: [1.9, 2.4], frequency: rare}
cabinet: {broader: furniture, size: [0.4, 2.6], frequency: common, holds: true}
cupboard: {broader: cabinet, size: [0.4, 2.5], frequency: common}
kitchen cabinet: {broader: cabinet, size: [0.4, 3.5], frequency: common, fixed: true}
filing cabinet: {broader: cabinet, size: [0.5, 1.5], synonyms: [file cabinet]}
wardrobe: {broader: cabinet, size: [1.4, 2.8], synonyms: [closet, armoire]}
sideboard: {broader: cabinet, size: [0.9, 2.2], synonyms: [credenza]}
display cabinet: {broader: cabinet, size: [0.8, 2.2], synonyms: [display case, showcase]}
medicine cabinet: {broader: cabinet, size: [0.35, 0.9], frequency: rare, fixed: true}
locker: {broader: cabinet, size: [0.4, 2]}
tool cabinet: {broader: cabinet, size: [0.6, 1.8], synonyms: [tool chest], frequency: rare}
server rack: {broader: cabinet, size: [0.6, 2.2], frequency: rare}
dresser: {broader: furniture, size: [0.6, 1.8], synonyms: [chest of drawers, bureau], holds: true}
drawer unit: {broader: furniture, size: [0.3, 1.1], holds: true}
shelf: {broader: furniture, size: [0.3, 3], frequency: common, holds: true, traits: [furniture, flat]}
shelf unit: {broader: shelf, size: [0.6, 3], synonyms: [shelving unit, shelving, storage rack], frequency: common}
bookcase: {broader: shelf unit, size: [0.6, 2.6], synonyms: [bookshelf], frequency: common}
pallet rack: {broader: shelf unit, size: [2, 6], frequency: rare, fixed: true}
wall shelf: {broader: shelf, size: [0.3, 2], synonyms: [floating shelf], fixed: true}
tv stand: {broader: furniture, size: [0.8, 2.2], synonyms: [tv cabinet, tv unit, media console]}
room divider: {broader: furniture, size: [1.2, 2.6], synonyms: [partition, folding screen]}
lectern: {broader: furniture, size: [1, 1.35], synonyms: [podium], frequency: rare}
rack: {broader: object, size: [0.15, 2.2], abstract: true, holds: true}
coat rack: {broader: rack, size: [0.5, 2], synonyms: [coat stand, hat stand], holds: false}
shoe rack: {broader: rack, size: [0.45, 1.2]}
clothes rack: {broader: rack, size: [1, 1.9], synonyms: [clothes rail]}
drying rack: {broader: rack, size: [0.6, 1.8], synonyms: [clothes horse, airer]}
dish rack: {broader: rack, size: [0.3, 0.6], synonyms: [dish drainer]}
wine rack: {broader: rack, size: [0.25, 1.2], frequency: rare}
spice rack: {broader: rack, size: [0.2, 0.55]}
towel rack: {broader: rack, size: [0.35, 1], synonyms: [towel rail, towel bar], fixed: true, holds: false}
test tube rack: {broader: rack, size: [0.1, 0.3], frequency: rare}
stand: {broader: object, size: [0.08, 2], abstract: true}
tripod: {broader: stand, size: [0.2, 1.8]}
easel: {broader: stand, size: [0.6, 1.9], frequency: rare}
music stand: {broader: stand, size: [0.7, 1.5], frequency: rare}
laptop stand: {broader: stand, size: [0.2, 0.35], frequency: rare}
monitor stand: {broader: stand, size: [0.25, 0.65], synonyms: [monitor riser], frequency: rare}
phone stand: {broader: stand, size: [0.07, 0.2], frequency: rare}
microphone stand: {broader: stand, size: [0.3, 1.8], frequency: rare}
plant stand: {broader: stand, size: [0.25, 1.1], frequency: rare}
retort stand: {broader: stand, size: [0.4, 0.9], synonyms: [ring stand], frequency: rare}
iv pole: {broader: stand, size: [1.3, 2.3], synonyms: [drip stand, iv stand], frequency: rare}
sawhorse: {broader: stand, size: [0.6, 1.15], synonyms: [trestle], frequency: rare}
holder: {broader: object, size: [0.05, 0.8], abstract: true, holds: true, traits: [open]}
pen holder: {broader: holder, size: [0.08, 0.2], synonyms: [pencil holder, pencil cup, pen pot]}
utensil holder: {broader: holder, size: [0.12, 0.35]}
toothbrush holder: {broader: holder, size: [0.08, 0.22]}
paper towel holder: {broader: holder, size: [0.25, 0.38], frequency: rare, holds: false}
toilet paper holder: {broader: holder, size: [0.12, 0.25], fixed: true, holds: false}
knife block: {broader: holder, size: [0.2, 0.4]}
candlestick: {broader: holder, size: [0.07, 0.4], synonyms: [candle holder]}
soap dish: {broader: holder, size: [0.09, 0.16]}
umbrella stand: {broader: holder, size: [0.4, 0.7], frequency: rare}
desk organizer: {broader: holder, size: [0.15, 0.4], synonyms: [desk organiser, desk tidy]}

# Fixtures
fixture: {broader: object, size: [0.04, 5], abstract: true, fixed: true}
door: {broader: fixture, size: [1.7, 2.6], frequency: common}
sliding door: {broader: door, size: [1.9, 3.2]}
elevator door: {broader: door, size: [1.9, 2.6], synonyms: [lift door, elevator], frequency: rare}
garage door: {broader: door, size: [2, 5], synonyms: [roller shutter], frequency: rare}
window: {broader: fixture, size: [0.4, 4], frequency: common}
skylight: {broader: window, size: [0.5, 2], frequency: rare}
counter: {broader: fixture, size: [0.6, 5], synonyms: [countertop, worktop, kitchen counter], frequency: common, traits: [worktop, flat]}
kitchen island: {broader: counter, size: [1, 3]}
checkout counter: {broader: counter, size: [1.2, 4], frequency: rare}
sink: {broader: fixture, size: [0.35, 1.3], frequency: common, holds: true, traits: [open]}
kitchen sink: {broader: sink, size: [0.4, 1.3]}
washbasin: {broader: sink, size: [0.35, 1], synonyms: [bathroom sink, basin]}
faucet: {broader: fixture, size: [0.1, 0.5], synonyms: [tap], frequency: common}
toilet: {broader: fixture, size: [0.55, 0.9], synonyms: [lavatory]}
urinal: {broader: fixture, size: [0.45, 0.9], frequency: rare}
bathtub: {broader: fixture, size: [1.3, 1.95], synonyms: [bath], holds: true, traits: [open]}
shower: {broader: fixture, size: [0.8, 2.3], synonyms: [shower stall, shower cubicle], holds: true}
shower head: {broader: fixture, size: [0.08, 0.35], synonyms: [showerhead]}
radiator: {broader: fixture, size: [0.45, 2.2], frequency: common}
fireplace: {broader: fixture, size: [0.7, 2], holds: true}
staircase: {broader: fixture, size: [1, 5], synonyms: [stairs, stairway]}
handrail: {broader: fixture, size: [0.6, 5], synonyms: [railing, banister]}
grab bar: {broader: fixture, size: [0.3, 1], frequency: rare}
socket: {broader: fixture, size: [0.06, 0.22], synonyms: [power outlet, outlet, wall socket, power socket], frequency: common}
light switch: {broader: fixture, size: [0.06, 0.18], synonyms: [switch], frequency: common}
thermostat: {broader: fixture, size: [0.07, 0.16], display: true}
air vent: {broader: fixture, size: [0.12, 0.8], synonyms: [vent]}
smoke detector: {broader: fixture, size: [0.09, 0.17], synonyms: [smoke alarm]}
fire alarm: {broader: fixture, size: [0.08, 0.2]}
pipe: {broader: fixture, size: [0.2, 5]}
air duct: {broader: fixture, size: [0.5, 5], synonyms: [duct], frequency: rare}
fuse box: {broader: fixture, size: [0.2, 1], synonyms: [electrical panel, breaker box], frequency: rare}
intercom: {broader: fixture, size: [0.1, 0.3], frequency: rare}
coat hook: {broader: fixture, size: [0.04, 0.6], synonyms: [hook]}
drinking fountain: {broader: fixture, size: [0.35, 1.1], frequency: rare}
baby gate: {broader: fixture, size: [0.65, 1.2], synonyms: [stair gate], frequency: rare}
pegboard: {broader: fixture, size: [0.4, 2], frequency: rare}
valve: {broader: fixture, size: [0.05, 0.3], frequency: rare}
emergency stop button: {broader: fixture, size: [0.04, 0.14], frequency: rare}
card reader: {broader: fixture, size: [0.07, 0.18], frequency: rare}
light: {broader: object, size: [0.05, 2.2], abstract: true}
lamp: {broader: light, size: [0.2, 2], frequency: common}
desk lamp: {broader: lamp, size: [0.25, 0.8], frequency: common}
table lamp: {broader: lamp, size: [0.25, 0.8], synonyms: [bedside lamp], frequency: common}
floor lamp: {broader: lamp, size: [1.1, 2.1], synonyms: [standing lamp, standard lamp], frequency: common}
ceiling light: {broader: light, size: [0.15, 1.6], synonyms: [ceiling lamp], fixed: true}
pendant light: {broader: ceiling light, size: [0.2, 1.3], synonyms: [pendant lamp]}
chandelier: {broader: ceiling light, size: [0.4, 1.3], frequency: rare}
fluorescent light: {broader: ceiling light, size: [0.55, 1.6], synonyms: [strip light]}
wall light: {broader: light, size: [0.12, 0.5], synonyms: [wall lamp, sconce], fixed: true}
flashlight: {broader: light, size: [0.08, 0.32], synonyms: [torch]}
lantern: {broader: light, size: [0.15, 0.5]}
ring light: {broader: light, size: [0.15, 0.55], frequency: rare}
work light: {broader: light, size: [0.15, 0.5], frequency: rare}
light bulb: {broader: light, size: [0.06, 0.17], synonyms: [bulb, lightbulb]}

# Textiles and furnishings
textile: {broader: object, size: [0.15, 4], synonyms: [fabric], abstract: true}
curtain: {broader: textile, size: [0.9, 3.5], synonyms: [drape], frequency: common}
shower curtain: {broader: curtain, size: [1.5, 2.2]}
rug: {broader: textile, size: [0.6, 4], synonyms: [area rug], frequency: common, traits: [ground]}
mat: {broader: textile, size: [0.25, 2.2]}
doormat: {broader: mat, size: [0.5, 1.1]}
bath mat: {broader: mat, size: [0.5, 1.1]}
placemat: {broader: mat, size: [0.3, 0.5], synonyms: [place mat]}
yoga mat: {broader: mat, size: [0.55, 1.95], synonyms: [exercise mat]}
play mat: {broader: mat, size: [0.8, 2.2], frequency: rare}
blanket: {broader: textile, size: [0.4, 2.4], synonyms: [throw], frequency: common}
duvet: {broader: textile, size: [1.2, 2.5], synonyms: [comforter, quilt]}
bedsheet: {broader: textile, size: [0.4, 2.7], synonyms: [bed sheet]}
towel: {broader: textile, size: [0.2, 1.6], frequency: common}
bath towel: {broader: towel, size: [0.3, 1.6]}
hand towel: {broader: towel, size: [0.2, 0.9]}
dish towel: {broader: towel, size: [0.18, 0.75], synonyms: [tea towel, kitchen towel]}
cloth: {broader: textile, size: [0.1, 1], synonyms: [rag], frequency: common}
dishcloth: {broader: cloth, size: [0.12, 0.4], synonyms: [cleaning cloth]}
washcloth: {broader: cloth, size: [0.12, 0.35], synonyms: [flannel, face cloth]}
tablecloth: {broader: textile, size: [0.8, 3]}
napkin: {broader: textile, size: [0.1, 0.45], synonyms: [serviette]}
flag: {broader: textile, size: [0.15, 2], frequency: rare}
pillow: {broader: object, size: [0.28, 0.95], frequency: common}
cushion: {broader: pillow, size: [0.28, 0.7], synonyms: [throw pillow], frequency: common}
mattress: {broader: object, size: [1.2, 2.15]}
sleeping bag: {broader: object, size: [0.3, 2.25], frequency: rare}
window blind: {broader: object, size: [0.5, 2.8], synonyms: [blind, venetian blind, roller blind], fixed: true}
mirror: {broader: object, size: [0.15, 2.2], frequency: common, display: true}
decoration: {broader: object, size: [0.04, 2.5], synonyms: [decor], abstract: true}
picture: {broader: decoration, size: [0.1, 2], frequency: common}
painting: {broader: picture, size: [0.25, 2], synonyms: [artwork], frequency: common}
photograph: {broader: picture, size: [0.08, 0.45], synonyms: [photo]}
poster: {broader: picture, size: [0.35, 1.5], frequency: common}
picture frame: {broader: decoration, size: [0.1, 0.9], synonyms: [photo frame], frequency: common}
sculpture: {broader: decoration, size: [0.1, 2], synonyms: [statue]}
figurine: {broader: sculpture, size: [0.04, 0.35], synonyms: [statuette]}
ornament: {broader: decoration, size: [0.04, 0.3]}
bauble: {broader: ornament, size: [0.04, 0.12], synonyms: [christmas ornament], frequency: rare}
snow globe: {broader: ornament, size: [0.07, 0.18], frequency: rare}
wreath: {broader: decoration, size: [0.25, 0.7], frequency: rare}
christmas tree: {broader: decoration, size: [0.4, 2.5], frequency: rare}
trophy: {broader: decoration, size: [0.12, 0.55]}
fridge magnet: {broader: decoration, size: [0.03, 0.1], synonyms: [magnet]}
candle: {broader: object, size: [0.04, 0.35], frequency: common}
clock: {broader: object, size: [0.07, 0.7], frequency: common}
wall clock: {broader: clock, size: [0.2, 0.7], frequency: common}
alarm clock: {broader: clock, size: [0.07, 0.2], display: true}
grandfather clock: {broader: clock, size: [1.7, 2.3], frequency: rare}
hourglass: {broader: object, size: [0.07, 0.3], synonyms: [sand timer], frequency: rare}
globe: {broader: object, size: [0.18, 0.55], frequency: rare}
plant: {broader: object, size: [0.08, 2.5], frequency: common}
potted plant: {broader: plant, size: [0.12, 2.2], synonyms: [houseplant, pot plant, house plant], frequency: common}
cactus: {broader: plant, size: [0.06, 1.2]}
succulent: {broader: plant, size: [0.06, 0.3]}
fern: {broader: plant, size: [0.25, 1.1], frequency: rare}
palm tree: {broader: plant, size: [0.7, 2.6], frequency: rare}
flower: {broader: plant, size: [0.08, 0.8]}
rose: {broader: flower, size: [0.15, 0.7], frequency: rare}
tulip: {broader: flower, size: [0.2, 0.55], frequency: rare}
orchid: {broader: flower, size: [0.25, 0.8], frequency: rare}
bouquet: {broader: object, size: [0.25, 0.75], synonyms: [bunch of flowers]}

# Containers
container: {broader: object, size: [0.03, 2.5], abstract: true, holds: true}
box: {broader: container, size: [0.05, 1.3], frequency: common}
cardboard box: {broader: box, size: [0.12, 1.3], synonyms: [shipping box, moving box], frequency: common}
storage box: {broader: box, size: [0.2, 0.9], synonyms: [plastic box], frequency: common}
cereal box: {broader: box, size: [0.22, 0.38], frequency: common}
cracker box: {broader: box, size: [0.13, 0.3]}
cookie box: {broader: box, size: [0.12, 0.3], synonyms: [biscuit box]}
pasta box: {broader: box, size: [0.14, 0.3]}
sugar box: {broader: box, size: [0.1, 0.22]}
tea box: {broader: box, size: [0.08, 0.2]}
cake mix box: {broader: box, size: [0.14, 0.23], frequency: rare}
gelatin box: {broader: box, size: [0.07, 0.12], synonyms: [jelly box], frequency: rare}
pudding box: {broader: box, size: [0.07, 0.14], frequency: rare}
chocolate box: {broader: box, size: [0.1, 0.35]}
candy box: {broader: box, size: [0.07, 0.22], synonyms: [sweet box], frequency: rare}
snack box: {broader: box, size: [0.1, 0.28]}
detergent box: {broader: box, size: [0.16, 0.4], frequency: rare}
toothpaste box: {broader: box, size: [0.14, 0.23], frequency: rare}
medicine box: {broader: box, size: [0.06, 0.16]}
pizza box: {broader: box, size: [0.25, 0.5]}
takeout box: {broader: box, size: [0.1, 0.26], synonyms: [takeaway box]}
tissue box: {broader: box, size: [0.11, 0.27], synonyms: [box of tissues], frequency: common}
shoebox: {broader: box, size: [0.26, 0.4], synonyms: [shoe box]}
gift box: {broader: box, size: [0.08, 0.55], synonyms: [present, gift]}
lunch box: {broader: box, size: [0.15, 0.3], synonyms: [lunchbox]}
toolbox: {broader: box, size: [0.28, 0.7], synonyms: [tool box]}
jewelry box: {broader: box, size: [0.08, 0.32], synonyms: [jewellery box]}
bread box: {broader: box, size: [0.28, 0.48], synonyms: [bread bin]}
matchbox: {broader: box, size: [0.04, 0.12], synonyms: [box of matches]}
toy box: {broader: box, size: [0.4, 1], synonyms: [toy chest]}
mailbox: {broader: box, size: [0.25, 0.55], synonyms: [letterbox], frequency: rare}
litter box: {broader: box, size: [0.4, 0.65], synonyms: [litter tray], frequency: rare}
pill organizer: {broader: box, size: [0.08, 0.24], synonyms: [pill box], frequency: rare}
pipette tip box: {broader: box, size: [0.1, 0.14], frequency: rare}
cooler: {broader: box, size: [0.28, 0.8], synonyms: [cool box, ice chest]}
carton: {broader: container, size: [0.08, 0.35]}
milk carton: {broader: carton, size: [0.12, 0.27], frequency: common}
juice carton: {broader: carton, size: [0.15, 0.27]}
juice box: {broader: carton, size: [0.08, 0.14]}
egg carton: {broader: carton, size: [0.14, 0.32], synonyms: [egg box]}
can: {broader: container, size: [0.05, 0.35], synonyms: [tin, tin can], frequency: common}
soda can: {broader: can, size: [0.09, 0.17], synonyms: [drink can, soft drink can, pop can, cola can], frequency: common}
beer can: {broader: can, size: [0.11, 0.18]}
energy drink can: {broader: can, size: [0.12, 0.18]}
soup can: {broader: can, size: [0.08, 0.13], synonyms: [soup tin]}
tuna can: {broader: can, size: [0.06, 0.11], synonyms: [tuna tin, fish can]}
bean can: {broader: can, size: [0.08, 0.13], synonyms: [bean tin]}
tomato can: {broader: can, size: [0.07, 0.14]}
meat can: {broader: can, size: [0.07, 0.12], synonyms: [meat tin]}
sardine can: {broader: can, size: [0.09, 0.13], synonyms: [sardine tin], frequency: rare}
fruit can: {broader: can, size: [0.08, 0.14], frequency: rare}
coffee can: {broader: can, size: [0.1, 0.2], synonyms: [coffee tin]}
chips can: {broader: can, size: [0.09, 0.28], synonyms: [crisp tube, chip can]}
pet food can: {broader: can, size: [0.06, 0.13], frequency: rare}
cookie tin: {broader: can, size: [0.14, 0.3], synonyms: [biscuit tin]}
tea tin: {broader: can, size: [0.07, 0.18], synonyms: [tea caddy], frequency: rare}
paint can: {broader: can, size: [0.09, 0.3], synonyms: [paint tin]}
spray can: {broader: can, size: [0.12, 0.3], synonyms: [aerosol can, aerosol]}
bottle: {broader: container, size: [0.05, 0.45], frequency: common}
water bottle: {broader: bottle, size: [0.15, 0.35], frequency: common}
wine bottle: {broader: bottle, size: [0.27, 0.36], frequency: common}
beer bottle: {broader: bottle, size: [0.18, 0.28]}
soda bottle: {broader: bottle, size: [0.18, 0.36], synonyms: [soft drink bottle, cola bottle]}
juice bottle: {broader: bottle, size: [0.13, 0.32]}
milk bottle: {broader: bottle, size: [0.14, 0.3], synonyms: [milk jug]}
liquor bottle: {broader: bottle, size: [0.18, 0.36], synonyms: [whiskey bottle]}
oil bottle: {broader: bottle, size: [0.17, 0.34], synonyms: [olive oil bottle]}
syrup bottle: {broader: bottle, size: [0.14, 0.26], frequency: rare}
sauce bottle: {broader: bottle, size: [0.11, 0.27]}
ketchup bottle: {broader: sauce bottle, size: [0.14, 0.26]}
mustard bottle: {broader: sauce bottle, size: [0.12, 0.23]}
mayonnaise bottle: {broader: sauce bottle, size: [0.13, 0.24], frequency: rare}
soy sauce bottle: {broader: sauce bottle, size: [0.12, 0.27], frequency: rare}
hot sauce bottle: {broader: sauce bottle, size: [0.11, 0.22], frequency: rare}
honey bottle: {broader: bottle, size: [0.11, 0.2], frequency: rare}
baby bottle: {broader: bottle, size: [0.11, 0.23]}
shampoo bottle: {broader: bottle, size: [0.13, 0.28]}
shower gel bottle: {broader: bottle, size: [0.14, 0.26], synonyms: [body wash bottle], frequency: rare}
lotion bottle: {broader: bottle, size: [0.1, 0.25]}
mouthwash bottle: {broader: bottle, size: [0.15, 0.26], frequency: rare}
perfume bottle: {broader: bottle, size: [0.05, 0.17], synonyms: [perfume]}
nail polish bottle: {broader: bottle, size: [0.04, 0.09], synonyms: [nail polish], frequency: rare}
dish soap bottle: {broader: bottle, size: [0.16, 0.3], synonyms: [washing-up liquid bottle, dish soap, washing-up liquid]}
detergent bottle: {broader: bottle, size: [0.2, 0.38], synonyms: [laundry detergent]}
bleach bottle: {broader: bottle, size: [0.2, 0.34], synonyms: [bleach]}
cleaner bottle: {broader: bottle, size: [0.17, 0.32], synonyms: [cleaning product, cleanser bottle]}
spray bottle: {broader: bottle, size: [0.14, 0.33], frequency: common}
sanitizer bottle: {broader: bottle, size: [0.07, 0.23], synonyms: [hand sanitizer, hand sanitiser]}
pill bottle: {broader: bottle, size: [0.05, 0.14], synonyms: [medicine bottle]}
vitamin bottle: {broader: bottle, size: [0.07, 0.16], frequency: rare}
glue bottle: {broader: bottle, size: [0.08, 0.2]}
reagent bottle: {broader: bottle, size: [0.09, 0.32], frequency: rare}
wash bottle: {broader: bottle, size: [0.14, 0.28], frequency: rare}
thermos: {broader: bottle, size: [0.17, 0.38], synonyms: [vacuum flask]}
hot water bottle: {broader: bottle, size: [0.25, 0.38], frequency: rare}
vial: {broader: bottle, size: [0.03, 0.1], frequency: rare}
jar: {broader: container, size: [0.05, 0.32], frequency: common}
jam jar: {broader: jar, size: [0.07, 0.15]}
honey jar: {broader: jar, size: [0.07, 0.16]}
peanut butter jar: {broader: jar, size: [0.09, 0.18]}
pickle jar: {broader: jar, size: [0.1, 0.22]}
sauce jar: {broader: jar, size: [0.1, 0.19]}
coffee jar: {broader: jar, size: [0.1, 0.22]}
spice jar: {broader: jar, size: [0.06, 0.14]}
cookie jar: {broader: jar, size: [0.15, 0.3]}
mason jar: {broader: jar, size: [0.09, 0.22]}
cream jar: {broader: jar, size: [0.04, 0.11], frequency: rare}
canister: {broader: container, size: [0.1, 0.32]}
tub: {broader: container, size: [0.07, 0.4], traits: [open]}
yogurt cup: {broader: tub, size: [0.06, 0.15], synonyms: [yoghurt pot, yogurt, yoghurt]}
butter tub: {broader: tub, size: [0.09, 0.18], synonyms: [margarine tub], frequency: rare}
ice cream tub: {broader: tub, size: [0.1, 0.23], frequency: rare}
noodle cup: {broader: tub, size: [0.09, 0.15], synonyms: [cup noodle], frequency: rare}
food container: {broader: container, size: [0.09, 0.36], synonyms: [tupperware, plastic container], frequency: common}
tube: {broader: container, size: [0.07, 0.3], holds: false}
toothpaste tube: {broader: tube, size: [0.11, 0.22], synonyms: [toothpaste]}
cream tube: {broader: tube, size: [0.08, 0.21]}
test tube: {broader: tube, size: [0.07, 0.2], frequency: rare}
centrifuge tube: {broader: tube, size: [0.04, 0.13], frequency: rare}
bag: {broader: container, size: [0.1, 1.1], frequency: common}
backpack: {broader: bag, size: [0.3, 0.7], synonyms: [rucksack, knapsack, school bag], frequency: common}
handbag: {broader: bag, size: [0.18, 0.48], synonyms: [purse]}
tote bag: {broader: bag, size: [0.32, 0.7]}
shopping bag: {broader: bag, size: [0.28, 0.65], synonyms: [grocery bag]}
plastic bag: {broader: bag, size: [0.18, 0.65], synonyms: [carrier bag]}
paper bag: {broader: bag, size: [0.16, 0.52]}
gift bag: {broader: bag, size: [0.16, 0.48], frequency: rare}
duffel bag: {broader: bag, size: [0.42, 0.9], synonyms: [gym bag, sports bag, holdall]}
laptop bag: {broader: bag, size: [0.34, 0.48]}
shoulder bag: {broader: bag, size: [0.22, 0.5], synonyms: [messenger bag]}
camera bag: {broader: bag, size: [0.15, 0.4], frequency: rare}
toiletry bag: {broader: bag, size: [0.17, 0.32], synonyms: [wash bag, makeup bag]}
tool bag: {broader: bag, size: [0.28, 0.58], frequency: rare}
trash bag: {broader: bag, size: [0.35, 1.05], synonyms: [garbage bag, bin bag, rubbish bag]}
zip bag: {broader: bag, size: [0.12, 0.36], synonyms: [sandwich bag, freezer bag], frequency: rare}
sack: {broader: bag, size: [0.4, 1.1], frequency: rare}
iv bag: {broader: bag, size: [0.17, 0.34], synonyms: [drip bag], frequency: rare}
pouch: {broader: bag, size: [0.08, 0.28]}
chip bag: {broader: bag, size: [0.14, 0.42], synonyms: [crisp packet, bag of chips, bag of crisps, chips bag]}
snack bag: {broader: bag, size: [0.1, 0.32]}
candy bag: {broader: bag, size: [0.1, 0.26], synonyms: [sweet bag], frequency: rare}
coffee bag: {broader: bag, size: [0.14, 0.32]}
flour bag: {broader: bag, size: [0.14, 0.35]}
sugar bag: {broader: bag, size: [0.12, 0.27], frequency: rare}
rice bag: {broader: bag, size: [0.16, 0.55], frequency: rare}
pasta bag: {broader: bag, size: [0.16, 0.34], frequency: rare}
pet food bag: {broader: bag, size: [0.22, 0.85], frequency: rare}
packet: {broader: container, size: [0.05, 0.32], synonyms: [pack], holds: false}
cookie packet: {broader: packet, size: [0.11, 0.28], synonyms: [biscuit packet]}
noodle packet: {broader: packet, size: [0.1, 0.19], synonyms: [instant noodle], frequency: rare}
wipes packet: {broader: packet, size: [0.12, 0.26], synonyms: [wet wipe, baby wipe]}
blister pack: {broader: packet, size: [0.05, 0.14], frequency: rare}
package: {broader: container, size: [0.1, 1], synonyms: [parcel], holds: false}
case: {broader: container, size: [0.06, 1.4]}
suitcase: {broader: case, size: [0.45, 1], synonyms: [luggage], frequency: common}
briefcase: {broader: case, size: [0.35, 0.52]}
pencil case: {broader: case, size: [0.16, 0.26]}
glasses case: {broader: case, size: [0.13, 0.19]}
laptop sleeve: {broader: case, size: [0.28, 0.42], frequency: rare}
guitar case: {broader: case, size: [0.95, 1.25], frequency: rare}
tool case: {broader: case, size: [0.28, 0.62]}
equipment case: {broader: case, size: [0.25, 1.2], synonyms: [flight case], frequency: rare}
dvd case: {broader: case, size: [0.12, 0.2], synonyms: [cd case]}
earbud case: {broader: case, size: [0.04, 0.08], frequency: rare}
basket: {broader: container, size: [0.14, 0.85], frequency: common, traits: [open]}
laundry basket: {broader: basket, size: [0.42, 0.85], synonyms: [hamper, laundry hamper]}
shopping basket: {broader: basket, size: [0.36, 0.55]}
fruit basket: {broader: basket, size: [0.2, 0.42]}
bin: {broader: container, size: [0.1, 1.4], traits: [open]}
trash can: {broader: bin, size: [0.2, 1.15], synonyms: [garbage can, rubbish bin, waste bin, dustbin, wastebasket, trash bin, garbage bin, wastepaper basket], frequency: common}
recycling bin: {broader: bin, size: [0.3, 1.15]}
wheelie bin: {broader: bin, size: [0.9, 1.35], frequency: rare}
storage bin: {broader: bin, size: [0.22, 0.9], synonyms: [storage tote]}
parts bin: {broader: bin, size: [0.09, 0.5], frequency: rare}
sharps bin: {broader: bin, size: [0.14, 0.45], synonyms: [sharps container], frequency: rare}
crate: {broader: container, size: [0.28, 1.3], traits: [open]}
milk crate: {broader: crate, size: [0.3, 0.5], frequency: rare}
bucket: {broader: container, size: [0.16, 0.55], synonyms: [pail], frequency: common, traits: [open]}
mop bucket: {broader: bucket, size: [0.3, 0.9], frequency: rare}
barrel: {broader: container, size: [0.5, 1.15], synonyms: [oil drum], frequency: rare}
jerrycan: {broader: container, size: [0.25, 0.52], synonyms: [gas can, petrol can, fuel can], frequency: rare}
gas cylinder: {broader: container, size: [0.3, 1.6], synonyms: [gas bottle, oxygen tank], frequency: rare}
chest: {broader: container, size: [0.55, 1.3], synonyms: [trunk], frequency: rare}
safe: {broader: container, size: [0.25, 1.3], frequency: rare}
watering can: {broader: container, size: [0.22, 0.62]}
vase: {broader: container, size: [0.1, 0.85], frequency: common, traits: [open]}
flowerpot: {broader: container, size: [0.07, 0.65], synonyms: [plant pot, planter, flower pot], frequency: common}
aquarium: {broader: container, size: [0.25, 1.6], synonyms: [fish tank], frequency: rare}
cage: {broader: container, size: [0.3, 1.3], synonyms: [birdcage], frequency: rare}
pet carrier: {broader: container, size: [0.4, 0.8], frequency: rare}
piggy bank: {broader: container, size: [0.09, 0.25], synonyms: [money box], frequency: rare}
ashtray: {broader: container, size: [0.08, 0.18], frequency: rare}
bedpan: {broader: container, size: [0.3, 0.48], frequency: rare}
tray: {broader: container, size: [0.15, 0.65], frequency: common, traits: [flat]}
serving tray: {broader: tray, size: [0.28, 0.62]}
baking tray: {broader: tray, size: [0.28, 0.52], synonyms: [baking sheet, cookie sheet]}
letter tray: {broader: tray, size: [0.28, 0.4], synonyms: [paper tray, in-tray]}
ice cube tray: {broader: tray, size: [0.18, 0.32], frequency: rare}
muffin tin: {broader: tray, size: [0.24, 0.42], synonyms: [muffin pan], frequency: rare}
cup: {broader: container, size: [0.05, 0.2], frequency: common, traits: [open]}
mug: {broader: cup, size: [0.08, 0.16], synonyms: [coffee mug], frequency: common}
teacup: {broader: cup, size: [0.06, 0.13], synonyms: [tea cup]}
coffee cup: {broader: cup, size: [0.06, 0.17]}
paper cup: {broader: cup, size: [0.06, 0.17], synonyms: [disposable cup]}
plastic cup: {broader: cup, size: [0.05, 0.16]}
travel mug: {broader: cup, size: [0.13, 0.24]}
sippy cup: {broader: cup, size: [0.09, 0.17], frequency: rare}
measuring cup: {broader: cup, size: [0.08, 0.22], synonyms: [measuring jug]}
glass: {broader: container, size: [0.05, 0.26], synonyms: [drinking glass, tumbler], frequency: common}
wine glass: {broader: glass, size: [0.13, 0.26], synonyms: [wineglass]}
beer glass: {broader: glass, size: [0.13, 0.24], synonyms: [pint glass]}
champagne glass: {broader: glass, size: [0.17, 0.27], synonyms: [champagne flute], frequency: rare}
shot glass: {broader: glass, size: [0.04, 0.09], frequency: rare}
pitcher: {broader: container, size: [0.14, 0.34], synonyms: [jug], traits: [open]}
carafe: {broader: pitcher, size: [0.17, 0.33], synonyms: [decanter], frequency: rare}
dish: {broader: container, size: [0.08, 0.5]}
bowl: {broader: dish, size: [0.09, 0.42], frequency: common, traits: [open]}
mixing bowl: {broader: bowl, size: [0.18, 0.38]}
salad bowl: {broader: bowl, size: [0.18, 0.38]}
fruit bowl: {broader: bowl, size: [0.18, 0.42]}
pet bowl: {broader: bowl, size: [0.11, 0.3], synonyms: [dog bowl, cat bowl]}
plate: {broader: dish, size: [0.14, 0.34], synonyms: [dinner plate], frequency: common, traits: [flat]}
saucer: {broader: dish, size: [0.1, 0.18]}
platter: {broader: dish, size: [0.28, 0.52], frequency: rare}
baking dish: {broader: dish, size: [0.2, 0.44], synonyms: [casserole dish]}
butter dish: {broader: dish, size: [0.13, 0.22], frequency: rare}
petri dish: {broader: dish, size: [0.05, 0.16], frequency: rare}
pot: {broader: container, size: [0.14, 0.55], synonyms: [cooking pot], frequency: common, traits: [open]}
stockpot: {broader: pot, size: [0.24, 0.48], synonyms: [stock pot]}
dutch oven: {broader: pot, size: [0.24, 0.42], frequency: rare}
pan: {broader: container, size: [0.18, 0.62], frequency: common, traits: [open]}
frying pan: {broader: pan, size: [0.28, 0.58], synonyms: [skillet, frypan], frequency: common}
saucepan: {broader: pan, size: [0.24, 0.48]}
wok: {broader: pan, size: [0.32, 0.62]}
cake pan: {broader: pan, size: [0.17, 0.34], synonyms: [cake tin], frequency: rare}
teapot: {broader: container, size: [0.14, 0.3]}
coffee pot: {broader: container, size: [0.14, 0.32]}
moka pot: {broader: container, size: [0.13, 0.28], frequency: rare}
french press: {broader: container, size: [0.15, 0.27], synonyms: [cafetiere]}
salt shaker: {broader: container, size: [0.05, 0.14], synonyms: [salt cellar]}
pepper shaker: {broader: container, size: [0.05, 0.14], frequency: rare}
beaker: {broader: container, size: [0.05, 0.22], frequency: rare}
flask: {broader: container, size: [0.08, 0.36], frequency: rare}
conical flask: {broader: flask, size: [0.08, 0.3], synonyms: [erlenmeyer flask], frequency: rare}
measuring cylinder: {broader: container, size: [0.12, 0.48], synonyms: [graduated cylinder], frequency: rare}
dispenser: {broader: object, size: [0.08, 0.7], abstract: true}
soap dispenser: {broader: dispenser, size: [0.12, 0.3], frequency: common}
paper towel dispenser: {broader: dispenser, size: [0.25, 0.48], fixed: true}
tape dispenser: {broader: dispenser, size: [0.07, 0.26]}
lid: {broader: object, size: [0.05, 0.4]}
pot lid: {broader: lid, size: [0.14, 0.36], synonyms: [pan lid]}
bottle cap: {broader: lid, size: [0.02, 0.06], frequency: rare}

# Kitchen utensils
utensil: {broader: object, size: [0.05, 0.55], synonyms: [kitchen utensil], abstract: true}
cutlery: {broader: utensil, size: [0.09, 0.28], synonyms: [silverware, flatware], abstract: true}
fork: {broader: cutlery, size: [0.13, 0.23], frequency: common}
spoon: {broader: cutlery, size: [0.1, 0.35], frequency: common}
teaspoon: {broader: spoon, size: [0.1, 0.16]}
wooden spoon: {broader: spoon, size: [0.24, 0.38]}
measuring spoon: {broader: spoon, size: [0.08, 0.17], frequency: rare}
chopstick: {broader: cutlery, size: [0.19, 0.28]}
knife: {broader: utensil, size: [0.14, 0.42], frequency: common}
kitchen knife: {broader: knife, size: [0.19, 0.38], synonyms: [chef's knife]}
table knife: {broader: knife, size: [0.16, 0.25], synonyms: [butter knife]}
bread knife: {broader: knife, size: [0.28, 0.4], frequency: rare}
spatula: {broader: utensil, size: [0.22, 0.4], synonyms: [turner, fish slice]}
ladle: {broader: utensil, size: [0.24, 0.4]}
whisk: {broader: utensil, size: [0.19, 0.36]}
tongs: {broader: utensil, size: [0.18, 0.42]}
peeler: {broader: utensil, size: [0.1, 0.2], synonyms: [vegetable peeler]}
grater: {broader: utensil, size: [0.14, 0.34], synonyms: [cheese grater]}
colander: {broader: utensil, size: [0.2, 0.42], holds: true}
sieve: {broader: utensil, size: [0.16, 0.42], synonyms: [strainer]}
funnel: {broader: utensil, size: [0.07, 0.24]}
rolling pin: {broader: utensil, size: [0.25, 0.52]}
can opener: {broader: utensil, size: [0.13, 0.23], synonyms: [tin opener]}
bottle opener: {broader: utensil, size: [0.07, 0.17]}
corkscrew: {broader: utensil, size: [0.09, 0.21]}
garlic press: {broader: utensil, size: [0.14, 0.21], frequency: rare}
pizza cutter: {broader: utensil, size: [0.16, 0.26], frequency: rare}
scoop: {broader: utensil, size: [0.1, 0.32], frequency: rare}
citrus squeezer: {broader: utensil, size: [0.12, 0.24], synonyms: [lemon squeezer], frequency: rare}
pepper mill: {broader: utensil, size: [0.1, 0.34], synonyms: [pepper grinder]}
mortar: {broader: utensil, size: [0.08, 0.21], frequency: rare, holds: true}
cutting board: {broader: utensil, size: [0.22, 0.58], synonyms: [chopping board], frequency: common}
coaster: {broader: object, size: [0.08, 0.12]}
drinking straw: {broader: object, size: [0.14, 0.27], synonyms: [straw], frequency: rare}
tea bag: {broader: object, size: [0.04, 0.09], synonyms: [teabag], frequency: rare}
coffee capsule: {broader: object, size: [0.03, 0.06], synonyms: [coffee pod], frequency: rare}
aluminum foil: {broader: object, size: [0.28, 0.47], synonyms: [aluminium foil, tin foil, foil], frequency: rare}
plastic wrap: {broader: object, size: [0.28, 0.47], synonyms: [cling film], frequency: rare}

# Food
food: {broader: object, size: [0.02, 0.7], abstract: true}
fruit: {broader: food, size: [0.02, 0.5], abstract: true}
apple: {broader: fruit, size: [0.06, 0.11], frequency: common}
banana: {broader: fruit, size: [0.13, 0.26], frequency: common}
orange: {broader: fruit, size: [0.06, 0.11], frequency: common}
lemon: {broader: fruit, size: [0.05, 0.1], frequency: common}
lime: {broader: fruit, size: [0.04, 0.08]}
pear: {broader: fruit, size: [0.07, 0.14]}
peach: {broader: fruit, size: [0.05, 0.1], synonyms: [nectarine]}
plum: {broader: fruit, size: [0.04, 0.08]}
strawberry: {broader: fruit, size: [0.03, 0.07]}
cherry: {broader: fruit, size: [0.02, 0.06], frequency: rare}
grape: {broader: fruit, size: [0.02, 0.26], synonyms: [bunch of grapes]}
tangerine: {broader: fruit, size: [0.04, 0.08], synonyms: [mandarin, clementine, satsuma]}
grapefruit: {broader: fruit, size: [0.09, 0.15], frequency: rare}
kiwi: {broader: fruit, size: [0.05, 0.08], synonyms: [kiwifruit, kiwi fruit]}
mango: {broader: fruit, size: [0.08, 0.17]}
pineapple: {broader: fruit, size: [0.2, 0.38]}
pomegranate: {broader: fruit, size: [0.07, 0.12], frequency: rare}
coconut: {broader: fruit, size: [0.1, 0.2], frequency: rare}
avocado: {broader: fruit, size: [0.07, 0.14]}
melon: {broader: fruit, size: [0.13, 0.45], synonyms: [cantaloupe]}
watermelon: {broader: melon, size: [0.19, 0.48]}
vegetable: {broader: food, size: [0.03, 0.7], synonyms: [veggie], abstract: true}
tomato: {broader: vegetable, size: [0.03, 0.11]}
potato: {broader: vegetable, size: [0.05, 0.15]}
sweet potato: {broader: vegetable, size: [0.09, 0.24], frequency: rare}
onion: {broader: vegetable, size: [0.05, 0.12]}
garlic bulb: {broader: vegetable, size: [0.04, 0.08], synonyms: [garlic]}
carrot: {broader: vegetable, size: [0.1, 0.27]}
cucumber: {broader: vegetable, size: [0.13, 0.37]}
bell pepper: {broader: vegetable, size: [0.07, 0.15], synonyms: [pepper, capsicum, sweet pepper]}
chili pepper: {broader: vegetable, size: [0.04, 0.17], synonyms: [chilli, chili], frequency: rare}
lettuce: {broader: vegetable, size: [0.13, 0.32]}
cabbage: {broader: vegetable, size: [0.13, 0.27]}
broccoli: {broader: vegetable, size: [0.1, 0.23]}
cauliflower: {broader: vegetable, size: [0.13, 0.24], frequency: rare}
zucchini: {broader: vegetable, size: [0.14, 0.3], synonyms: [courgette]}
eggplant: {broader: vegetable, size: [0.12, 0.28], synonyms: [aubergine]}
pumpkin: {broader: vegetable, size: [0.12, 0.5]}
squash: {broader: vegetable, size: [0.14, 0.35], frequency: rare}
corn cob: {broader: vegetable, size: [0.14, 0.27], synonyms: [corn, sweetcorn]}
mushroom: {broader: vegetable, size: [0.03, 0.11]}
celery: {broader: vegetable, size: [0.22, 0.48], frequency: rare}
asparagus: {broader: vegetable, size: [0.15, 0.28], frequency: rare}
bread: {broader: food, size: [0.07, 0.7]}
loaf: {broader: bread, size: [0.17, 0.38], synonyms: [loaf of bread]}
baguette: {broader: bread, size: [0.28, 0.72]}
bread roll: {broader: bread, size: [0.07, 0.16], synonyms: [bun]}
bagel: {broader: bread, size: [0.08, 0.13]}
toast: {broader: bread, size: [0.09, 0.15], synonyms: [slice of bread]}
pastry: {broader: food, size: [0.06, 0.22]}
croissant: {broader: pastry, size: [0.1, 0.19]}
doughnut: {broader: pastry, size: [0.07, 0.12], synonyms: [donut]}
cake: {broader: food, size: [0.08, 0.38]}
cupcake: {broader: cake, size: [0.05, 0.1]}
muffin: {broader: cake, size: [0.06, 0.11]}
pie: {broader: food, size: [0.1, 0.32], frequency: rare}
cookie: {broader: food, size: [0.04, 0.11], synonyms: [biscuit]}
cracker: {broader: food, size: [0.04, 0.09], frequency: rare}
waffle: {broader: food, size: [0.09, 0.21], frequency: rare}
pizza: {broader: food, size: [0.14, 0.44]}
sandwich: {broader: food, size: [0.09, 0.32]}
hamburger: {broader: sandwich, size: [0.08, 0.15], synonyms: [burger]}
hot dog: {broader: sandwich, size: [0.14, 0.23], frequency: rare}
salad: {broader: food, size: [0.12, 0.32], frequency: rare}
egg: {broader: food, size: [0.04, 0.07]}
cheese: {broader: food, size: [0.05, 0.26]}
butter: {broader: food, size: [0.07, 0.15]}
ice cream cone: {broader: food, size: [0.11, 0.2], frequency: rare}
granola bar: {broader: food, size: [0.09, 0.16], synonyms: [cereal bar, snack bar, protein bar]}
meat: {broader: food, size: [0.07, 0.42], frequency: rare}
sausage: {broader: meat, size: [0.08, 0.32], frequency: rare}
roast chicken: {broader: meat, size: [0.18, 0.34], frequency: rare}
candy: {broader: food, size: [0.02, 0.22], synonyms: [sweet]}
chocolate bar: {broader: candy, size: [0.08, 0.22], synonyms: [candy bar]}
lollipop: {broader: candy, size: [0.07, 0.18], frequency: rare}

# Appliances and machines
appliance: {broader: object, size: [0.12, 2.2], abstract: true}
refrigerator: {broader: appliance, size: [0.48, 2.05], synonyms: [fridge], frequency: common, holds: true}
mini fridge: {broader: refrigerator, size: [0.45, 0.9]}
freezer: {broader: appliance, size: [0.6, 1.95], holds: true}
oven: {broader: appliance, size: [0.45, 1.25], frequency: common, fixed: true, holds: true}
stove: {broader: appliance, size: [0.5, 1.25], synonyms: [cooker, kitchen range], frequency: common, fixed: true}
cooktop: {broader: appliance, size: [0.28, 0.95], synonyms: [hob, stovetop], fixed: true}
range hood: {broader: appliance, size: [0.55, 1.25], synonyms: [cooker hood, extractor hood], fixed: true}
microwave: {broader: appliance, size: [0.42, 0.65], synonyms: [microwave oven], frequency: common, holds: true}
dishwasher: {broader: appliance, size: [0.55, 0.92], fixed: true, holds: true}
washing machine: {broader: appliance, size: [0.58, 1.12], synonyms: [clothes washer], holds: true}
tumble dryer: {broader: appliance, size: [0.58, 1.12], synonyms: [dryer, clothes dryer], holds: true}
toaster: {broader: appliance, size: [0.2, 0.42], frequency: common}
toaster oven: {broader: appliance, size: [0.34, 0.56], holds: true}
kettle: {broader: appliance, size: [0.18, 0.32], synonyms: [electric kettle, tea kettle], frequency: common}
coffee machine: {broader: appliance, size: [0.24, 0.62], synonyms: [coffee maker], frequency: common}
espresso machine: {broader: coffee machine, size: [0.26, 0.75]}
coffee grinder: {broader: appliance, size: [0.15, 0.45], frequency: rare}
blender: {broader: appliance, size: [0.28, 0.52]}
hand blender: {broader: appliance, size: [0.3, 0.43], synonyms: [immersion blender], frequency: rare}
food processor: {broader: appliance, size: [0.26, 0.47]}
stand mixer: {broader: appliance, size: [0.3, 0.46]}
hand mixer: {broader: appliance, size: [0.17, 0.32], frequency: rare}
juicer: {broader: appliance, size: [0.24, 0.48], frequency: rare}
rice cooker: {broader: appliance, size: [0.22, 0.42]}
slow cooker: {broader: appliance, size: [0.27, 0.46], frequency: rare}
air fryer: {broader: appliance, size: [0.27, 0.43]}
waffle maker: {broader: appliance, size: [0.22, 0.38], synonyms: [waffle iron], frequency: rare}
sandwich press: {broader: appliance, size: [0.22, 0.4], synonyms: [panini press], frequency: rare}
grill: {broader: appliance, size: [0.35, 1.45], synonyms: [barbecue], frequency: rare}
water dispenser: {broader: appliance, size: [0.35, 1.5], synonyms: [water cooler]}
vacuum cleaner: {broader: appliance, size: [0.32, 1.28], synonyms: [vacuum, hoover], frequency: common}
robot vacuum: {broader: vacuum cleaner, size: [0.28, 0.38], synonyms: [robot vacuum cleaner]}
handheld vacuum: {broader: vacuum cleaner, size: [0.3, 0.52], frequency: rare}
shop vacuum: {broader: vacuum cleaner, size: [0.4, 0.85], frequency: rare}
iron: {broader: appliance, size: [0.21, 0.34], synonyms: [clothes iron, steam iron]}
sewing machine: {broader: appliance, size: [0.3, 0.52]}
fan: {broader: appliance, size: [0.14, 1.5]}
desk fan: {broader: fan, size: [0.14, 0.56]}
pedestal fan: {broader: fan, size: [0.9, 1.45], synonyms: [standing fan]}
tower fan: {broader: fan, size: [0.7, 1.22], frequency: rare}
ceiling fan: {broader: fan, size: [0.85, 1.55], fixed: true}
heater: {broader: appliance, size: [0.2, 0.95], synonyms: [space heater]}
water heater: {broader: appliance, size: [0.45, 1.85], synonyms: [boiler], frequency: rare, fixed: true}
air conditioner: {broader: appliance, size: [0.45, 1.25], fixed: true}
air purifier: {broader: appliance, size: [0.26, 0.85]}
humidifier: {broader: appliance, size: [0.16, 0.52]}
dehumidifier: {broader: appliance, size: [0.32, 0.68], frequency: rare}
hair dryer: {broader: appliance, size: [0.18, 0.32], synonyms: [hairdryer, blow dryer]}
hair straightener: {broader: appliance, size: [0.24, 0.33], synonyms: [flat iron], frequency: rare}
hand dryer: {broader: appliance, size: [0.22, 0.68], frequency: rare, fixed: true}
machine: {broader: object, size: [0.2, 4], abstract: true}
vending machine: {broader: machine, size: [1.5, 2], holds: true}
cash machine: {broader: machine, size: [0.6, 1.95], synonyms: [atm], frequency: rare, fixed: true, display: true}
cash register: {broader: machine, size: [0.28, 0.52], synonyms: [till], display: true}
3d printer: {broader: machine, size: [0.3, 0.85]}
laser cutter: {broader: machine, size: [0.5, 1.55], frequency: rare}
lathe: {broader: machine, size: [0.6, 3], frequency: rare}
milling machine: {broader: machine, size: [0.6, 2.6], synonyms: [cnc machine], frequency: rare}
drill press: {broader: machine, size: [0.55, 1.8], synonyms: [pillar drill], frequency: rare}
air compressor: {broader: machine, size: [0.35, 1.35], frequency: rare}
generator: {broader: machine, size: [0.4, 1.05], frequency: rare}
pump: {broader: machine, size: [0.15, 0.7], frequency: rare}
electric motor: {broader: machine, size: [0.05, 0.55], synonyms: [motor], frequency: rare}
conveyor belt: {broader: machine, size: [1.2, 6], synonyms: [conveyor], frequency: rare, fixed: true}
pressure washer: {broader: machine, size: [0.42, 1.05], frequency: rare}
floor scrubber: {broader: machine, size: [0.85, 1.55], frequency: rare}
welder: {broader: machine, size: [0.3, 0.85], synonyms: [welding machine], frequency: rare}
paper shredder: {broader: machine, size: [0.3, 0.75], synonyms: [shredder]}
typewriter: {broader: machine, size: [0.28, 0.48], frequency: rare}
robot: {broader: machine, size: [0.2, 1.9]}
robot arm: {broader: robot, size: [0.3, 1.7], synonyms: [robotic arm]}
mobile robot: {broader: robot, size: [0.25, 1.6]}
humanoid robot: {broader: robot, size: [0.35, 1.9], frequency: rare}

# Electronics
device: {broader: object, size: [0.02, 2.5], synonyms: [electronic device, electronics, gadget], abstract: true}
computer: {broader: device, size: [0.08, 0.7]}
laptop: {broader: computer, size: [0.26, 0.48], synonyms: [laptop computer, notebook computer], frequency: common, display: true}
desktop computer: {broader: computer, size: [0.25, 0.62], synonyms: [computer tower, pc]}
tablet: {broader: computer, size: [0.18, 0.34], synonyms: [tablet computer, ipad], display: true}
mini pc: {broader: computer, size: [0.09, 0.22], frequency: rare}
server: {broader: computer, size: [0.42, 0.85], frequency: rare}
screen: {broader: device, size: [0.15, 2.5], synonyms: [display], display: true}
monitor: {broader: screen, size: [0.36, 1.25], synonyms: [computer monitor, computer screen], frequency: common}
television: {broader: screen, size: [0.55, 2], synonyms: [tv, telly, tv set], frequency: common}
phone: {broader: device, size: [0.1, 0.3], synonyms: [telephone], frequency: common}
smartphone: {broader: phone, size: [0.11, 0.18], synonyms: [cell phone, mobile phone, cellphone, mobile, iphone], frequency: common, display: true}
desk phone: {broader: phone, size: [0.17, 0.29], synonyms: [landline, office phone]}
cordless phone: {broader: phone, size: [0.14, 0.21], frequency: rare}
keyboard: {broader: device, size: [0.26, 0.5], synonyms: [computer keyboard], frequency: common}
mouse: {broader: device, size: [0.08, 0.14], synonyms: [computer mouse], frequency: common}
graphics tablet: {broader: device, size: [0.19, 0.46], frequency: rare}
e-reader: {broader: device, size: [0.15, 0.21], synonyms: [ebook reader, kindle], frequency: rare, display: true}
printer: {broader: device, size: [0.32, 1.25], frequency: common}
photocopier: {broader: printer, size: [0.55, 1.35], synonyms: [copier, copy machine]}
label printer: {broader: printer, size: [0.11, 0.26], synonyms: [label maker], frequency: rare}
scanner: {broader: device, size: [0.27, 0.52], frequency: rare}
barcode scanner: {broader: device, size: [0.13, 0.22], frequency: rare}
payment terminal: {broader: device, size: [0.11, 0.21], synonyms: [card machine], frequency: rare, display: true}
projector: {broader: device, size: [0.14, 0.52]}
speaker: {broader: device, size: [0.06, 1.25], synonyms: [loudspeaker], frequency: common}
smart speaker: {broader: speaker, size: [0.08, 0.24]}
portable speaker: {broader: speaker, size: [0.07, 0.32], synonyms: [bluetooth speaker]}
soundbar: {broader: speaker, size: [0.48, 1.25], synonyms: [sound bar]}
headphones: {broader: device, size: [0.15, 0.24], synonyms: [headset], frequency: common}
earbuds: {broader: device, size: [0.02, 0.25], synonyms: [earphones]}
vr headset: {broader: device, size: [0.17, 0.32], frequency: rare}
microphone: {broader: device, size: [0.1, 0.34], synonyms: [mic]}
radio: {broader: device, size: [0.12, 0.48]}
walkie-talkie: {broader: device, size: [0.11, 0.32], synonyms: [two-way radio], frequency: rare}
stereo: {broader: device, size: [0.24, 0.62], synonyms: [hi-fi], frequency: rare}
amplifier: {broader: device, size: [0.24, 0.72], synonyms: [amp], frequency: rare}
record player: {broader: device, size: [0.34, 0.48], synonyms: [turntable], frequency: rare}
dvd player: {broader: device, size: [0.24, 0.45], frequency: rare}
set-top box: {broader: device, size: [0.09, 0.36], synonyms: [cable box], frequency: rare}
remote control: {broader: device, size: [0.09, 0.25], synonyms: [remote, tv remote], frequency: common}
camera: {broader: device, size: [0.05, 0.28]}
webcam: {broader: camera, size: [0.05, 0.13]}
security camera: {broader: camera, size: [0.07, 0.32], synonyms: [cctv camera], fixed: true}
video camera: {broader: camera, size: [0.1, 0.42], synonyms: [camcorder], frequency: rare}
depth camera: {broader: camera, size: [0.08, 0.29], frequency: rare}
game console: {broader: device, size: [0.14, 0.42], synonyms: [games console]}
game controller: {broader: device, size: [0.12, 0.19], synonyms: [gamepad, controller]}
joystick: {broader: device, size: [0.13, 0.28], frequency: rare}
router: {broader: device, size: [0.11, 0.34], synonyms: [wifi router, modem]}
network switch: {broader: device, size: [0.1, 0.49], frequency: rare}
hard drive: {broader: device, size: [0.09, 0.2], synonyms: [hard disk]}
usb stick: {broader: device, size: [0.03, 0.08], synonyms: [flash drive, thumb drive, memory stick, usb drive]}
memory card: {broader: device, size: [0.01, 0.04], synonyms: [sd card], frequency: rare}
usb hub: {broader: device, size: [0.06, 0.17], frequency: rare}
docking station: {broader: device, size: [0.09, 0.3], frequency: rare}
charger: {broader: device, size: [0.04, 0.16], synonyms: [phone charger]}
power adapter: {broader: device, size: [0.05, 0.2], synonyms: [adapter, power brick]}
power bank: {broader: device, size: [0.08, 0.18]}
power strip: {broader: device, size: [0.17, 0.55], synonyms: [surge protector, power bar], frequency: common}
power supply: {broader: device, size: [0.12, 0.42], frequency: rare}
calculator: {broader: device, size: [0.1, 0.22]}
drone: {broader: device, size: [0.12, 0.65], frequency: rare}
lidar: {broader: device, size: [0.06, 0.15], frequency: rare}
kitchen timer: {broader: device, size: [0.05, 0.11], synonyms: [timer], frequency: rare}
stopwatch: {broader: device, size: [0.06, 0.1], frequency: rare}
circuit board: {broader: device, size: [0.03, 0.36], synonyms: [pcb]}
graphics card: {broader: device, size: [0.17, 0.35], frequency: rare}
breadboard: {broader: device, size: [0.08, 0.22], frequency: rare}
cable: {broader: object, size: [0.1, 3], synonyms: [cord, wire, lead], frequency: common}
extension cord: {broader: cable, size: [0.2, 3], synonyms: [extension lead]}
power cord: {broader: cable, size: [0.15, 2], synonyms: [power cable]}
usb cable: {broader: cable, size: [0.1, 1.5], synonyms: [charging cable]}
network cable: {broader: cable, size: [0.15, 3], synonyms: [ethernet cable], frequency: rare}
cable reel: {broader: object, size: [0.22, 0.55], frequency: rare}
battery: {broader: object, size: [0.02, 0.35]}
disc: {broader: object, size: [0.11, 0.13], synonyms: [cd, dvd, compact disc], frequency: rare}
vinyl record: {broader: object, size: [0.17, 0.32], synonyms: [record], frequency: rare}
camera lens: {broader: object, size: [0.05, 0.26], frequency: rare}
mouse pad: {broader: object, size: [0.18, 0.92], synonyms: [mouse mat, mousepad]}
ink cartridge: {broader: object, size: [0.05, 0.42], synonyms: [toner cartridge], frequency: rare}
projector screen: {broader: object, size: [1.4, 3.5], synonyms: [projection screen], display: true}

# Tools and hardware
tool: {broader: object, size: [0.04, 2], abstract: true}
hammer: {broader: tool, size: [0.22, 0.45], frequency: common}
mallet: {broader: hammer, size: [0.26, 0.42]}
sledgehammer: {broader: hammer, size: [0.55, 0.95], frequency: rare}
screwdriver: {broader: tool, size: [0.08, 0.36], frequency: common}
wrench: {broader: tool, size: [0.09, 0.48], synonyms: [spanner]}
adjustable wrench: {broader: wrench, size: [0.14, 0.38], synonyms: [adjustable spanner]}
socket wrench: {broader: wrench, size: [0.14, 0.36], synonyms: [ratchet]}
pipe wrench: {broader: wrench, size: [0.22, 0.62], frequency: rare}
torque wrench: {broader: wrench, size: [0.26, 0.68], frequency: rare}
hex key: {broader: wrench, size: [0.04, 0.23], synonyms: [allen key, allen wrench]}
pliers: {broader: tool, size: [0.11, 0.28]}
wire cutters: {broader: tool, size: [0.1, 0.23], synonyms: [side cutters]}
scissors: {broader: tool, size: [0.1, 0.28], frequency: common}
pruning shears: {broader: tool, size: [0.17, 0.26], synonyms: [secateurs], frequency: rare}
tweezers: {broader: tool, size: [0.08, 0.16]}
saw: {broader: tool, size: [0.24, 0.75], synonyms: [handsaw]}
hacksaw: {broader: saw, size: [0.26, 0.52]}
utility knife: {broader: tool, size: [0.11, 0.19], synonyms: [box cutter, craft knife]}
pocket knife: {broader: tool, size: [0.06, 0.21], synonyms: [penknife]}
multitool: {broader: tool, size: [0.07, 0.17], frequency: rare}
chisel: {broader: tool, size: [0.17, 0.32]}
metal file: {broader: tool, size: [0.15, 0.38], synonyms: [rasp], frequency: rare}
clamp: {broader: tool, size: [0.06, 0.85]}
vise: {broader: tool, size: [0.15, 0.48], synonyms: [vice]}
crowbar: {broader: tool, size: [0.3, 1.05], synonyms: [pry bar], frequency: rare}
axe: {broader: tool, size: [0.32, 0.92], synonyms: [hatchet], frequency: rare}
trowel: {broader: tool, size: [0.22, 0.38], frequency: rare}
shovel: {broader: tool, size: [0.75, 1.55], synonyms: [spade]}
rake: {broader: tool, size: [1.1, 1.8], frequency: rare}
paint roller: {broader: tool, size: [0.24, 0.42]}
glue gun: {broader: tool, size: [0.12, 0.25]}
soldering iron: {broader: tool, size: [0.17, 0.29]}
soldering station: {broader: tool, size: [0.13, 0.27], frequency: rare}
bicycle pump: {broader: tool, size: [0.19, 0.72], synonyms: [bike pump], frequency: rare}
magnifying glass: {broader: tool, size: [0.11, 0.24], synonyms: [magnifier], frequency: rare}
power tool: {broader: tool, size: [0.14, 1.2], abstract: true}
drill: {broader: power tool, size: [0.16, 0.38], synonyms: [power drill, cordless drill, electric drill], frequency: common}
circular saw: {broader: power tool, size: [0.27, 0.42], frequency: rare}
jigsaw: {broader: power tool, size: [0.19, 0.3], frequency: rare}
miter saw: {broader: power tool, size: [0.46, 0.85], synonyms: [mitre saw], frequency: rare}
table saw: {broader: power tool, size: [0.58, 1.25], frequency: rare}
band saw: {broader: power tool, size: [0.65, 1.9], synonyms: [bandsaw], frequency: rare}
chainsaw: {broader: power tool, size: [0.55, 1], frequency: rare}
angle grinder: {broader: power tool, size: [0.25, 0.48], frequency: rare}
sander: {broader: power tool, size: [0.14, 0.36], frequency: rare}
heat gun: {broader: power tool, size: [0.19, 0.32], frequency: rare}
brush: {broader: tool, size: [0.08, 0.5]}
paintbrush: {broader: brush, size: [0.14, 0.34], synonyms: [paint brush]}
scrub brush: {broader: brush, size: [0.09, 0.28], synonyms: [scrubbing brush]}
dish brush: {broader: brush, size: [0.2, 0.3]}
toilet brush: {broader: brush, size: [0.32, 0.48]}
hairbrush: {broader: brush, size: [0.16, 0.27], synonyms: [hair brush]}
makeup brush: {broader: brush, size: [0.11, 0.21], frequency: rare}
hand brush: {broader: brush, size: [0.22, 0.38]}
toothbrush: {broader: brush, size: [0.14, 0.21]}
electric toothbrush: {broader: toothbrush, size: [0.18, 0.26]}
broom: {broader: tool, size: [0.9, 1.55]}
mop: {broader: tool, size: [1.05, 1.6]}
dustpan: {broader: tool, size: [0.24, 0.95]}
duster: {broader: tool, size: [0.28, 0.85], synonyms: [feather duster], frequency: rare}
squeegee: {broader: tool, size: [0.18, 0.48], frequency: rare}
plunger: {broader: tool, size: [0.38, 0.62]}
lint roller: {broader: tool, size: [0.17, 0.26], frequency: rare}
instrument: {broader: object, size: [0.05, 2], abstract: true}
tape measure: {broader: instrument, size: [0.05, 0.12], synonyms: [measuring tape]}
ruler: {broader: instrument, size: [0.15, 1.02]}
spirit level: {broader: instrument, size: [0.2, 1.25], synonyms: [level]}
calipers: {broader: instrument, size: [0.19, 0.35], synonyms: [caliper, vernier caliper], frequency: rare}
compass: {broader: instrument, size: [0.05, 0.17], frequency: rare}
multimeter: {broader: instrument, size: [0.12, 0.22]}
oscilloscope: {broader: instrument, size: [0.26, 0.48], frequency: rare, display: true}
pressure gauge: {broader: instrument, size: [0.05, 0.17], synonyms: [gauge], frequency: rare}
thermometer: {broader: instrument, size: [0.09, 0.32]}
microscope: {broader: instrument, size: [0.24, 0.58]}
binoculars: {broader: instrument, size: [0.1, 0.22], frequency: rare}
stethoscope: {broader: instrument, size: [0.2, 0.78], frequency: rare}
blood pressure monitor: {broader: instrument, size: [0.11, 0.27], frequency: rare}
pulse oximeter: {broader: instrument, size: [0.05, 0.08], frequency: rare}
scale: {broader: instrument, size: [0.12, 0.65], synonyms: [weighing scale]}
kitchen scale: {broader: scale, size: [0.14, 0.27]}
bathroom scale: {broader: scale, size: [0.26, 0.39]}
lab balance: {broader: scale, size: [0.2, 0.46], frequency: rare}
musical instrument: {broader: instrument, size: [0.09, 2.8], abstract: true}
guitar: {broader: musical instrument, size: [0.85, 1.12]}
acoustic guitar: {broader: guitar, size: [0.9, 1.1]}
electric guitar: {broader: guitar, size: [0.92, 1.22], synonyms: [bass guitar]}
ukulele: {broader: musical instrument, size: [0.5, 0.78], frequency: rare}
violin: {broader: musical instrument, size: [0.48, 0.64], frequency: rare}
piano: {broader: musical instrument, size: [1.3, 2.75]}
digital piano: {broader: musical instrument, size: [0.6, 1.45], synonyms: [synthesizer, electric piano]}
drum: {broader: musical instrument, size: [0.22, 0.72], frequency: rare}
drum kit: {broader: musical instrument, size: [1.2, 2.2], synonyms: [drum set], frequency: rare}
tambourine: {broader: musical instrument, size: [0.17, 0.3], frequency: rare}
xylophone: {broader: musical instrument, size: [0.22, 1.2], frequency: rare}
trumpet: {broader: musical instrument, size: [0.44, 0.58], frequency: rare}
saxophone: {broader: musical instrument, size: [0.58, 0.85], frequency: rare}
hardware: {broader: object, size: [0.01, 0.6], abstract: true}
screw: {broader: hardware, size: [0.01, 0.13]}
bolt: {broader: hardware, size: [0.02, 0.21]}
nut: {broader: hardware, size: [0.01, 0.05]}
nail: {broader: hardware, size: [0.02, 0.13]}
bracket: {broader: hardware, size: [0.04, 0.36], frequency: rare}
gear wheel: {broader: hardware, size: [0.02, 0.26], synonyms: [cog, cogwheel], frequency: rare}
ball bearing: {broader: hardware, size: [0.02, 0.13], synonyms: [bearing], frequency: rare}
drill bit: {broader: hardware, size: [0.04, 0.26], frequency: rare}
padlock: {broader: hardware, size: [0.04, 0.12], synonyms: [lock]}
bike lock: {broader: hardware, size: [0.17, 0.42], frequency: rare}
carabiner: {broader: hardware, size: [0.05, 0.13], frequency: rare}
cable tie: {broader: hardware, size: [0.09, 0.38], synonyms: [zip tie], frequency: rare}
chain: {broader: hardware, size: [0.14, 2], frequency: rare}
key: {broader: object, size: [0.04, 0.11], frequency: common}
car key: {broader: key, size: [0.05, 0.11], synonyms: [key fob]}
keychain: {broader: object, size: [0.05, 0.17], synonyms: [key ring, keyring, bunch of keys]}
rope: {broader: object, size: [0.18, 3]}
string: {broader: object, size: [0.05, 0.6], synonyms: [twine], frequency: rare}
hose: {broader: object, size: [0.28, 3], synonyms: [garden hose]}
ladder: {broader: object, size: [0.9, 4]}
stepladder: {broader: ladder, size: [0.65, 2.3], synonyms: [step ladder]}
pallet: {broader: object, size: [0.75, 1.3]}
plank: {broader: object, size: [0.35, 3], synonyms: [lumber, timber]}
wooden block: {broader: object, size: [0.03, 0.32], synonyms: [wood block]}
plywood sheet: {broader: object, size: [0.5, 2.5], synonyms: [plywood], frequency: rare}
metal rod: {broader: object, size: [0.15, 2.5], frequency: rare}
aluminum profile: {broader: object, size: [0.15, 2.5], synonyms: [aluminium profile, aluminum extrusion], frequency: rare}
brick: {broader: object, size: [0.18, 0.26], frequency: rare}
stone: {broader: object, size: [0.03, 0.35], synonyms: [rock, pebble], frequency: rare}
seashell: {broader: object, size: [0.03, 0.22], synonyms: [shell], frequency: rare}
pine cone: {broader: object, size: [0.05, 0.17], synonyms: [pinecone], frequency: rare}
foam block: {broader: object, size: [0.08, 0.65], frequency: rare}
bubble wrap: {broader: object, size: [0.22, 1.25], frequency: rare}
tire: {broader: object, size: [0.35, 0.85], synonyms: [tyre], frequency: rare}

# Laboratory, hospital and safety equipment
equipment: {broader: object, size: [0.03, 3], abstract: true}
lab equipment: {broader: equipment, size: [0.04, 2.6], synonyms: [laboratory equipment], abstract: true}
pipette: {broader: lab equipment, size: [0.14, 0.36], synonyms: [micropipette], frequency: rare}
bunsen burner: {broader: lab equipment, size: [0.11, 0.19], frequency: rare}
centrifuge: {broader: lab equipment, size: [0.15, 0.75], frequency: rare}
magnetic stirrer: {broader: lab equipment, size: [0.14, 0.34], frequency: rare}
incubator: {broader: lab equipment, size: [0.42, 1.85], frequency: rare, holds: true}
autoclave: {broader: lab equipment, size: [0.42, 1.35], frequency: rare, holds: true}
fume hood: {broader: lab equipment, size: [1.15, 2.55], synonyms: [fume cupboard], frequency: rare, fixed: true, holds: true}
microplate: {broader: lab equipment, size: [0.12, 0.14], synonyms: [well plate], frequency: rare}
medical equipment: {broader: equipment, size: [0.03, 2.4], abstract: true}
wheelchair: {broader: medical equipment, size: [0.85, 1.25]}
walking frame: {broader: medical equipment, size: [0.72, 1.02], synonyms: [walker, zimmer frame, rollator]}
crutch: {broader: medical equipment, size: [0.9, 1.5]}
stretcher: {broader: medical equipment, size: [1.75, 2.25], synonyms: [gurney], frequency: rare}
patient monitor: {broader: medical equipment, size: [0.22, 0.48], frequency: rare, display: true}
infusion pump: {broader: medical equipment, size: [0.14, 0.36], frequency: rare}
ventilator: {broader: medical equipment, size: [0.32, 1.55], frequency: rare, display: true}
defibrillator: {broader: medical equipment, size: [0.2, 0.42], synonyms: [aed], frequency: rare}
ultrasound machine: {broader: medical equipment, size: [1, 1.65], frequency: rare, display: true}
x-ray machine: {broader: medical equipment, size: [1.4, 2.4], frequency: rare}
syringe: {broader: medical equipment, size: [0.06, 0.19]}
scalpel: {broader: medical equipment, size: [0.12, 0.17], frequency: rare}
forceps: {broader: medical equipment, size: [0.11, 0.26], frequency: rare}
inhaler: {broader: medical equipment, size: [0.06, 0.11], frequency: rare}
kidney dish: {broader: medical equipment, size: [0.16, 0.29], frequency: rare, holds: true}
bandage: {broader: medical equipment, size: [0.04, 0.16], synonyms: [gauze]}
adhesive bandage: {broader: medical equipment, size: [0.04, 0.1], synonyms: [band-aid, plaster], frequency: rare}
first aid kit: {broader: medical equipment, size: [0.14, 0.46]}
safety equipment: {broader: equipment, size: [0.08, 2], abstract: true}
fire extinguisher: {broader: safety equipment, size: [0.28, 0.82], synonyms: [extinguisher], frequency: common}
fire hose reel: {broader: safety equipment, size: [0.48, 0.85], frequency: rare, fixed: true}
traffic cone: {broader: safety equipment, size: [0.22, 0.95], synonyms: [cone, safety cone]}
safety barrier: {broader: safety equipment, size: [0.8, 2.5], synonyms: [barrier], frequency: rare}
stanchion: {broader: safety equipment, size: [0.85, 1.06], frequency: rare}
ear defender: {broader: safety equipment, size: [0.16, 0.23], synonyms: [earmuffs, ear protection], frequency: rare}
face shield: {broader: safety equipment, size: [0.22, 0.36], frequency: rare}
respirator: {broader: safety equipment, size: [0.12, 0.26], synonyms: [gas mask], frequency: rare}
sports equipment: {broader: equipment, size: [0.08, 3], synonyms: [sports gear], abstract: true}
racket: {broader: sports equipment, size: [0.24, 0.72], synonyms: [racquet]}
tennis racket: {broader: racket, size: [0.58, 0.73]}
badminton racket: {broader: racket, size: [0.62, 0.69], frequency: rare}
table tennis paddle: {broader: racket, size: [0.23, 0.28], synonyms: [ping-pong paddle, table tennis bat]}
bat: {broader: sports equipment, size: [0.6, 1]}
baseball bat: {broader: bat, size: [0.62, 0.9]}
golf club: {broader: sports equipment, size: [0.85, 1.2], frequency: rare}
hockey stick: {broader: sports equipment, size: [0.85, 1.72], frequency: rare}
shuttlecock: {broader: sports equipment, size: [0.07, 0.1], frequency: rare}
frisbee: {broader: sports equipment, size: [0.2, 0.29], synonyms: [flying disc]}
skateboard: {broader: sports equipment, size: [0.55, 1.05]}
ski: {broader: sports equipment, size: [1.1, 1.95], frequency: rare}
roller skate: {broader: sports equipment, size: [0.22, 0.36], synonyms: [inline skate], frequency: rare}
fishing rod: {broader: sports equipment, size: [0.95, 2.7], frequency: rare}
bowling pin: {broader: sports equipment, size: [0.2, 0.39], frequency: rare}
dartboard: {broader: sports equipment, size: [0.4, 0.47], frequency: rare}
basketball hoop: {broader: sports equipment, size: [0.42, 1.85], frequency: rare}
dumbbell: {broader: sports equipment, size: [0.15, 0.48]}
kettlebell: {broader: sports equipment, size: [0.16, 0.32]}
weight plate: {broader: sports equipment, size: [0.14, 0.46], frequency: rare}
weight bench: {broader: sports equipment, size: [1, 1.55], frequency: rare}
treadmill: {broader: sports equipment, size: [1.35, 2.15]}
exercise bike: {broader: sports equipment, size: [0.95, 1.5]}
rowing machine: {broader: sports equipment, size: [1.75, 2.48], frequency: rare}
punching bag: {broader: sports equipment, size: [0.6, 1.55], synonyms: [punchbag], frequency: rare}
jump rope: {broader: sports equipment, size: [0.18, 1], synonyms: [skipping rope], frequency: rare}
foam roller: {broader: sports equipment, size: [0.29, 0.92], frequency: rare}
hula hoop: {broader: sports equipment, size: [0.62, 1.05], frequency: rare}
ball: {broader: object, size: [0.03, 0.8], frequency: common}
soccer ball: {broader: ball, size: [0.17, 0.24], synonyms: [football]}
basketball: {broader: ball, size: [0.18, 0.26]}
tennis ball: {broader: ball, size: [0.06, 0.075]}
baseball: {broader: ball, size: [0.07, 0.08]}
softball: {broader: ball, size: [0.085, 0.105], frequency: rare}
golf ball: {broader: ball, size: [0.04, 0.046]}
volleyball: {broader: ball, size: [0.19, 0.22]}
rugby ball: {broader: ball, size: [0.25, 0.31], synonyms: [american football]}
ping-pong ball: {broader: ball, size: [0.037, 0.043], synonyms: [table tennis ball], frequency: rare}
racquetball: {broader: ball, size: [0.05, 0.062], frequency: rare}
billiard ball: {broader: ball, size: [0.05, 0.063], synonyms: [pool ball], frequency: rare}
bowling ball: {broader: ball, size: [0.21, 0.23], frequency: rare}
beach ball: {broader: ball, size: [0.24, 0.62], frequency: rare}
exercise ball: {broader: ball, size: [0.44, 0.8], synonyms: [yoga ball, gym ball]}
medicine ball: {broader: ball, size: [0.19, 0.37], frequency: rare}
marble: {broader: ball, size: [0.01, 0.035], frequency: rare}

# Toys and games
toy: {broader: object, size: [0.03, 1.3], frequency: common}
stuffed animal: {broader: toy, size: [0.1, 1.1], synonyms: [plush toy, soft toy, cuddly toy, stuffed toy, plushie], frequency: common}
teddy bear: {broader: stuffed animal, size: [0.14, 1.1], synonyms: [teddy]}
doll: {broader: toy, size: [0.1, 0.65]}
action figure: {broader: toy, size: [0.07, 0.33]}
puppet: {broader: toy, size: [0.18, 0.62], frequency: rare}
dollhouse: {broader: toy, size: [0.32, 1.05], synonyms: [doll's house], frequency: rare}
toy vehicle: {broader: toy, size: [0.05, 0.7], abstract: true}
toy car: {broader: toy vehicle, size: [0.05, 0.42]}
toy truck: {broader: toy vehicle, size: [0.07, 0.62]}
toy train: {broader: toy vehicle, size: [0.07, 0.62]}
toy airplane: {broader: toy vehicle, size: [0.09, 0.52], synonyms: [toy plane, toy aeroplane, model airplane]}
toy helicopter: {broader: toy vehicle, size: [0.11, 0.48], frequency: rare}
toy boat: {broader: toy vehicle, size: [0.09, 0.48], frequency: rare}
toy animal: {broader: toy, size: [0.04, 0.48], synonyms: [animal figure]}
toy dinosaur: {broader: toy animal, size: [0.07, 0.52]}
rubber duck: {broader: toy animal, size: [0.05, 0.16]}
rocking horse: {broader: toy animal, size: [0.58, 1.05], frequency: rare}
toy robot: {broader: toy, size: [0.09, 0.48]}
toy gun: {broader: toy, size: [0.14, 0.72], synonyms: [water gun, water pistol], frequency: rare}
building block: {broader: toy, size: [0.02, 0.16], synonyms: [toy block, lego, lego brick, toy brick]}
stacking toy: {broader: toy, size: [0.11, 0.32], frequency: rare}
shape sorter: {broader: toy, size: [0.12, 0.26], frequency: rare}
rattle: {broader: toy, size: [0.08, 0.19], frequency: rare}
spinning top: {broader: toy, size: [0.04, 0.21], frequency: rare}
yo-yo: {broader: toy, size: [0.05, 0.07], frequency: rare}
modeling clay: {broader: toy, size: [0.04, 0.16], synonyms: [play dough, plasticine], frequency: rare}
dog toy: {broader: toy, size: [0.08, 0.38], synonyms: [chew toy], frequency: rare}
puzzle cube: {broader: toy, size: [0.05, 0.09], synonyms: [rubik's cube]}
jigsaw puzzle: {broader: toy, size: [0.18, 0.82], synonyms: [puzzle]}
game: {broader: object, size: [0.05, 0.65], abstract: true}
board game: {broader: game, size: [0.18, 0.56]}
chessboard: {broader: game, size: [0.22, 0.56], synonyms: [chess set, chess board]}
card deck: {broader: game, size: [0.08, 0.11], synonyms: [playing card, deck of cards]}
chess piece: {broader: object, size: [0.03, 0.12], frequency: rare}
die: {broader: object, size: [0.01, 0.04], frequency: rare}
balloon: {broader: object, size: [0.16, 0.65]}

# Paper and stationery
book: {broader: object, size: [0.12, 0.42], frequency: common}
textbook: {broader: book, size: [0.21, 0.32]}
paperback: {broader: book, size: [0.16, 0.24]}
photo album: {broader: book, size: [0.18, 0.38], frequency: rare}
notebook: {broader: book, size: [0.1, 0.32], synonyms: [exercise book], frequency: common}
diary: {broader: book, size: [0.13, 0.26], synonyms: [planner, journal], frequency: rare}
magazine: {broader: object, size: [0.22, 0.33], frequency: common}
newspaper: {broader: object, size: [0.26, 0.62]}
paper: {broader: object, size: [0.07, 0.6], synonyms: [sheet of paper, piece of paper], frequency: common}
document: {broader: paper, size: [0.2, 0.36], synonyms: [paperwork]}
receipt: {broader: paper, size: [0.06, 0.26], frequency: rare}
sticky note: {broader: paper, size: [0.04, 0.13], synonyms: [post-it, post-it note]}
brochure: {broader: paper, size: [0.14, 0.31], synonyms: [leaflet, flyer, pamphlet]}
card: {broader: object, size: [0.05, 0.24]}
business card: {broader: card, size: [0.08, 0.1], frequency: rare}
credit card: {broader: card, size: [0.08, 0.09], synonyms: [bank card, debit card], frequency: rare}
greeting card: {broader: card, size: [0.11, 0.23], synonyms: [birthday card]}
id badge: {broader: card, size: [0.08, 0.12], synonyms: [id card, name badge, key card]}
map: {broader: object, size: [0.22, 2], frequency: rare}
calendar: {broader: object, size: [0.13, 0.62]}
envelope: {broader: object, size: [0.14, 0.42], synonyms: [letter]}
passport: {broader: object, size: [0.12, 0.13], frequency: rare}
banknote: {broader: object, size: [0.11, 0.17], synonyms: [bill], frequency: rare}
coin: {broader: object, size: [0.015, 0.04], frequency: rare}
stationery: {broader: object, size: [0.01, 0.65], synonyms: [office supply], abstract: true}
pen: {broader: stationery, size: [0.11, 0.17], synonyms: [ballpoint pen, biro], frequency: common}
marker: {broader: pen, size: [0.11, 0.16], synonyms: [marker pen, felt-tip pen, whiteboard marker], frequency: common}
highlighter: {broader: pen, size: [0.1, 0.15]}
pencil: {broader: stationery, size: [0.08, 0.2], frequency: common}
crayon: {broader: stationery, size: [0.07, 0.12]}
chalk: {broader: stationery, size: [0.05, 0.11], frequency: rare}
eraser: {broader: stationery, size: [0.03, 0.08], synonyms: [rubber]}
whiteboard eraser: {broader: stationery, size: [0.1, 0.16]}
pencil sharpener: {broader: stationery, size: [0.02, 0.16], synonyms: [sharpener]}
stapler: {broader: stationery, size: [0.07, 0.21], frequency: common}
hole punch: {broader: stationery, size: [0.09, 0.31], synonyms: [hole puncher]}
paper clip: {broader: stationery, size: [0.02, 0.06], synonyms: [paperclip]}
binder clip: {broader: stationery, size: [0.02, 0.08], synonyms: [bulldog clip]}
pushpin: {broader: stationery, size: [0.01, 0.03], synonyms: [thumbtack, drawing pin], frequency: rare}
rubber band: {broader: stationery, size: [0.03, 0.13], synonyms: [elastic band], frequency: rare}
glue stick: {broader: stationery, size: [0.07, 0.13]}
rubber stamp: {broader: stationery, size: [0.04, 0.11], frequency: rare}
notepad: {broader: stationery, size: [0.09, 0.32], synonyms: [writing pad]}
folder: {broader: stationery, size: [0.29, 0.37], synonyms: [file folder, file]}
binder: {broader: stationery, size: [0.29, 0.36], synonyms: [ring binder, lever arch file], frequency: common}
clipboard: {broader: stationery, size: [0.22, 0.38]}
paper ream: {broader: stationery, size: [0.27, 0.44], synonyms: [printer paper, ream]}
paper cutter: {broader: stationery, size: [0.32, 0.68], synonyms: [guillotine], frequency: rare}
bookend: {broader: stationery, size: [0.11, 0.23], frequency: rare}
tape roll: {broader: object, size: [0.04, 0.2], synonyms: [tape, roll of tape, sticky tape, adhesive tape], frequency: common}
duct tape: {broader: tape roll, size: [0.08, 0.17], synonyms: [gaffer tape]}
masking tape: {broader: tape roll, size: [0.07, 0.16]}
packing tape: {broader: tape roll, size: [0.08, 0.16], synonyms: [parcel tape]}
electrical tape: {broader: tape roll, size: [0.04, 0.1], synonyms: [insulating tape]}
board: {broader: object, size: [0.25, 4], abstract: true}
whiteboard: {broader: board, size: [0.35, 3.6], synonyms: [dry erase board], frequency: common, display: true}
blackboard: {broader: board, size: [0.35, 4], synonyms: [chalkboard], display: true}
bulletin board: {broader: board, size: [0.38, 2.4], synonyms: [noticeboard, notice board, corkboard, pinboard]}
flip chart: {broader: board, size: [0.68, 2], display: true}
ironing board: {broader: board, size: [0.95, 1.6]}
sign: {broader: object, size: [0.09, 2.2]}
exit sign: {broader: sign, size: [0.2, 0.48], fixed: true}
wet floor sign: {broader: sign, size: [0.52, 0.95]}
warning sign: {broader: sign, size: [0.12, 0.65]}
price tag: {broader: sign, size: [0.03, 0.13], frequency: rare}
banner: {broader: sign, size: [0.65, 3.2], frequency: rare}

# Clothes
clothing: {broader: object, size: [0.1, 1.9], synonyms: [clothes, garment], abstract: true, traits: [worn]}
shirt: {broader: clothing, size: [0.25, 0.95], frequency: common}
t-shirt: {broader: shirt, size: [0.22, 0.88], synonyms: [tee shirt, tshirt], frequency: common}
sweater: {broader: clothing, size: [0.28, 0.95], synonyms: [jumper, pullover]}
hoodie: {broader: sweater, size: [0.32, 0.98], synonyms: [sweatshirt]}
jacket: {broader: clothing, size: [0.4, 1], frequency: common}
blazer: {broader: jacket, size: [0.55, 0.92], synonyms: [suit jacket], frequency: rare}
coat: {broader: clothing, size: [0.55, 1.35], frequency: common}
lab coat: {broader: coat, size: [0.65, 1.25]}
vest: {broader: clothing, size: [0.38, 0.78], synonyms: [waistcoat], frequency: rare}
safety vest: {broader: vest, size: [0.38, 0.8], synonyms: [hi-vis vest]}
trousers: {broader: clothing, size: [0.28, 1.18], synonyms: [pants]}
jeans: {broader: trousers, size: [0.28, 1.18]}
shorts: {broader: clothing, size: [0.24, 0.62]}
skirt: {broader: clothing, size: [0.28, 1.02]}
dress: {broader: clothing, size: [0.48, 1.55]}
suit: {broader: clothing, size: [0.75, 1.65], frequency: rare}
pajamas: {broader: clothing, size: [0.28, 1.12], synonyms: [pyjamas], frequency: rare}
bathrobe: {broader: clothing, size: [0.75, 1.45], synonyms: [dressing gown, robe]}
hospital gown: {broader: clothing, size: [0.75, 1.28], frequency: rare}
overalls: {broader: clothing, size: [0.75, 1.72], synonyms: [coverall], frequency: rare}
apron: {broader: clothing, size: [0.45, 1.02]}
swimsuit: {broader: clothing, size: [0.22, 0.78], frequency: rare}
underwear: {broader: clothing, size: [0.14, 0.42]}
sock: {broader: clothing, size: [0.09, 0.48]}
scarf: {broader: clothing, size: [0.22, 1.85]}
tie: {broader: clothing, size: [0.18, 1.5], synonyms: [necktie]}
glove: {broader: clothing, size: [0.14, 0.38]}
work glove: {broader: glove, size: [0.2, 0.33]}
rubber glove: {broader: glove, size: [0.18, 0.4], synonyms: [disposable glove, latex glove]}
mitten: {broader: glove, size: [0.12, 0.29], frequency: rare}
oven mitt: {broader: glove, size: [0.22, 0.4], synonyms: [oven glove]}
boxing glove: {broader: glove, size: [0.25, 0.38], frequency: rare}
baseball glove: {broader: glove, size: [0.22, 0.34], synonyms: [baseball mitt], frequency: rare}
hat: {broader: clothing, size: [0.15, 0.48]}
cap: {broader: hat, size: [0.19, 0.31], synonyms: [baseball cap]}
beanie: {broader: hat, size: [0.17, 0.31], synonyms: [woolly hat]}
sun hat: {broader: hat, size: [0.27, 0.48], synonyms: [straw hat], frequency: rare}
footwear: {broader: object, size: [0.1, 0.6], abstract: true, traits: [worn]}
shoe: {broader: footwear, size: [0.11, 0.35], frequency: common}
sneaker: {broader: shoe, size: [0.14, 0.35], synonyms: [trainer, running shoe, tennis shoe], frequency: common}
dress shoe: {broader: shoe, size: [0.23, 0.34]}
high heel: {broader: shoe, size: [0.19, 0.29]}
boot: {broader: footwear, size: [0.18, 0.56]}
rain boot: {broader: boot, size: [0.2, 0.48], synonyms: [wellington, rubber boot], frequency: rare}
work boot: {broader: boot, size: [0.24, 0.37]}
sandal: {broader: footwear, size: [0.14, 0.33]}
flip-flop: {broader: sandal, size: [0.17, 0.32]}
slipper: {broader: footwear, size: [0.16, 0.33]}
helmet: {broader: object, size: [0.21, 0.4]}
hard hat: {broader: helmet, size: [0.24, 0.35], synonyms: [safety helmet]}
bicycle helmet: {broader: helmet, size: [0.22, 0.33], synonyms: [bike helmet]}
motorcycle helmet: {broader: helmet, size: [0.28, 0.4], frequency: rare}
accessory: {broader: object, size: [0.01, 1.4], abstract: true}
belt: {broader: accessory, size: [0.1, 1.25]}
wallet: {broader: accessory, size: [0.08, 0.21], frequency: common}
umbrella: {broader: accessory, size: [0.2, 1.15], synonyms: [brolly], frequency: common}
lanyard: {broader: accessory, size: [0.14, 0.56], frequency: rare}
face mask: {broader: accessory, size: [0.13, 0.23], synonyms: [mask]}
hair clip: {broader: accessory, size: [0.03, 0.13], frequency: rare}
watch: {broader: accessory, size: [0.04, 0.26], synonyms: [wristwatch]}
smartwatch: {broader: watch, size: [0.04, 0.26], synonyms: [smart watch], display: true}
eyeglasses: {broader: accessory, size: [0.11, 0.17], synonyms: [glasses, spectacles, reading glasses], frequency: common}
sunglasses: {broader: eyeglasses, size: [0.12, 0.17]}
safety glasses: {broader: eyeglasses, size: [0.13, 0.19]}
goggles: {broader: accessory, size: [0.13, 0.23], synonyms: [safety goggles]}
jewelry: {broader: accessory, size: [0.01, 0.5], synonyms: [jewellery], abstract: true}
necklace: {broader: jewelry, size: [0.07, 0.46], frequency: rare}
bracelet: {broader: jewelry, size: [0.05, 0.21], frequency: rare}
ring: {broader: jewelry, size: [0.015, 0.035], frequency: rare}
walking stick: {broader: object, size: [0.72, 1.05], synonyms: [cane]}
clothes hanger: {broader: object, size: [0.28, 0.48], synonyms: [hanger, coat hanger]}
clothespin: {broader: object, size: [0.05, 0.1], synonyms: [clothes peg, peg], frequency: rare}
mannequin: {broader: object, size: [0.55, 1.95], frequency: rare}
yarn ball: {broader: object, size: [0.07, 0.22], synonyms: [ball of yarn, ball of wool, yarn], frequency: rare}
thread spool: {broader: object, size: [0.03, 0.12], synonyms: [spool, cotton reel], frequency: rare}
filament spool: {broader: object, size: [0.16, 0.22], frequency: rare}

# Household and personal things
toiletry: {broader: object, size: [0.02, 0.3], abstract: true}
soap bar: {broader: toiletry, size: [0.05, 0.12], synonyms: [soap, bar of soap]}
deodorant: {broader: toiletry, size: [0.08, 0.19]}
comb: {broader: toiletry, size: [0.1, 0.23]}
razor: {broader: toiletry, size: [0.11, 0.17]}
electric shaver: {broader: toiletry, size: [0.12, 0.19], synonyms: [shaver]}
nail clipper: {broader: toiletry, size: [0.05, 0.1], frequency: rare}
dental floss: {broader: toiletry, size: [0.04, 0.07], synonyms: [floss], frequency: rare}
lip balm: {broader: toiletry, size: [0.05, 0.08], frequency: rare}
cosmetic: {broader: toiletry, size: [0.03, 0.22], synonyms: [makeup], abstract: true}
lipstick: {broader: cosmetic, size: [0.06, 0.1]}
makeup palette: {broader: cosmetic, size: [0.07, 0.23], frequency: rare}
sponge: {broader: object, size: [0.07, 0.21], frequency: common}
toilet paper roll: {broader: object, size: [0.09, 0.15], synonyms: [toilet paper, toilet roll, loo roll], frequency: common}
paper towel roll: {broader: object, size: [0.2, 0.31], synonyms: [paper towel, kitchen roll], frequency: common}
tissue: {broader: object, size: [0.06, 0.24], synonyms: [kleenex]}
diaper: {broader: object, size: [0.14, 0.42], synonyms: [nappy], frequency: rare}
pacifier: {broader: object, size: [0.04, 0.08], synonyms: [dummy], frequency: rare}
potty: {broader: object, size: [0.26, 0.44], frequency: rare}
baby car seat: {broader: object, size: [0.48, 0.78], synonyms: [car seat], frequency: rare}
lighter: {broader: object, size: [0.06, 0.27]}
air freshener: {broader: object, size: [0.07, 0.26], frequency: rare}
doorstop: {broader: object, size: [0.07, 0.19], synonyms: [door stop]}
bell: {broader: object, size: [0.05, 0.22], frequency: rare}
pet bed: {broader: object, size: [0.4, 1.15], synonyms: [dog bed, cat bed]}
cat tree: {broader: object, size: [0.5, 1.85], synonyms: [scratching post], frequency: rare}
leash: {broader: object, size: [0.18, 1.55], synonyms: [dog lead], frequency: rare}
tent: {broader: object, size: [0.95, 3], frequency: rare, holds: true}
wrapper: {broader: object, size: [0.04, 0.22]}

# Vehicles
vehicle: {broader: object, size: [0.55, 6], abstract: true}
bicycle: {broader: vehicle, size: [0.95, 1.95], synonyms: [bike]}
tricycle: {broader: vehicle, size: [0.58, 1.05], frequency: rare}
scooter: {broader: vehicle, size: [0.62, 1.25]}
car: {broader: vehicle, size: [3.4, 5.3], frequency: rare}
forklift: {broader: vehicle, size: [1.95, 4.1], synonyms: [forklift truck], frequency: rare}
stroller: {broader: vehicle, size: [0.72, 1.18], synonyms: [pushchair, pram, buggy]}
cart: {broader: vehicle, size: [0.55, 1.9], synonyms: [trolley], holds: true}
shopping cart: {broader: cart, size: [0.85, 1.18], synonyms: [shopping trolley]}
utility cart: {broader: cart, size: [0.62, 1.22], synonyms: [service trolley]}
cleaning cart: {broader: cart, size: [0.9, 1.55], frequency: rare}
medical cart: {broader: cart, size: [0.75, 1.35], synonyms: [crash cart], frequency: rare}
tool cart: {broader: cart, size: [0.68, 1.18], frequency: rare}
wheelbarrow: {broader: cart, size: [1.15, 1.6], frequency: rare}
hand truck: {broader: cart, size: [0.95, 1.42], synonyms: [dolly, sack truck], holds: false}
platform cart: {broader: cart, size: [0.72, 1.45], frequency: rare, holds: false}
pallet jack: {broader: vehicle, size: [1.15, 1.85], synonyms: [pallet truck], frequency: rare}

# Surfaces and effects of light, which are never listed
structure: {broader: object, size: [0.02, 20], abstract: true, role: structure, fixed: true}
wall: {broader: structure, size: [0.2, 20], frequency: common}
tiled wall: {broader: wall, size: [0.2, 10], synonyms: [wall tile, backsplash]}
brick wall: {broader: wall, size: [0.3, 15]}
concrete wall: {broader: wall, size: [0.3, 20]}
glass wall: {broader: wall, size: [0.8, 15]}
wood paneling: {broader: wall, size: [0.3, 10], synonyms: [wood panelling]}
wallpaper: {broader: wall, size: [0.3, 10]}
floor: {broader: structure, size: [0.2, 20], synonyms: [ground], frequency: common, traits: [ground]}
wooden floor: {broader: floor, size: [0.2, 20], frequency: common}
tiled floor: {broader: floor, size: [0.2, 20], synonyms: [floor tile]}
concrete floor: {broader: floor, size: [0.2, 20]}
carpet: {broader: floor, size: [0.2, 20], synonyms: [carpeted floor], frequency: common}
ceiling: {broader: structure, size: [0.3, 20], frequency: common}
ceiling beam: {broader: structure, size: [0.6, 15]}
corner: {broader: structure, size: [0.1, 4], frequency: common}
baseboard: {broader: structure, size: [0.15, 10], synonyms: [skirting board]}
pillar: {broader: structure, size: [1, 8], synonyms: [column]}
doorway: {broader: structure, size: [1.7, 3.2]}
door frame: {broader: structure, size: [0.5, 2.6]}
window frame: {broader: structure, size: [0.3, 3.5]}
windowsill: {broader: structure, size: [0.3, 3.5], synonyms: [window sill]}
hallway: {broader: structure, size: [1.5, 20], synonyms: [corridor]}
floor marking: {broader: structure, size: [0.2, 10], frequency: rare}
shadow: {broader: structure, size: [0.03, 5], frequency: common}
reflection: {broader: structure, size: [0.03, 4]}
glare: {broader: structure, size: [0.02, 3]}
sunlight patch: {broader: structure, size: [0.08, 4]}
blur: {broader: structure, size: [0.02, 5], frequency: common}
darkness: {broader: structure, size: [0.03, 10]}
blank surface: {broader: structure, size: [0.03, 10], frequency: common}
stain: {broader: structure, size: [0.02, 1], frequency: rare}

# Pieces of other things
part: {broader: object, size: [0.01, 3], abstract: true, role: part}
chair leg: {broader: part, whole: chair, size: [0.12, 0.8], frequency: common}
chair back: {broader: part, whole: chair, size: [0.25, 0.9], synonyms: [backrest], frequency: common}
chair seat: {broader: part, whole: chair, size: [0.28, 0.65]}
chair base: {broader: part, whole: office chair, size: [0.4, 0.78]}
armrest: {broader: part, size: [0.15, 1], frequency: common}
headrest: {broader: part, size: [0.15, 0.42]}
table leg: {broader: part, size: [0.25, 1.1], frequency: common}
tabletop: {broader: part, whole: table, size: [0.35, 3.2], synonyms: [table top], frequency: common}
table edge: {broader: part, size: [0.15, 3]}
sofa back: {broader: part, whole: sofa, size: [0.6, 3]}
seat cushion: {broader: part, whole: sofa, size: [0.35, 1.1]}
headboard: {broader: part, whole: bed, size: [0.75, 2.1]}
bed frame: {broader: part, whole: bed, size: [0.8, 2.3]}
cabinet door: {broader: part, whole: cabinet, size: [0.25, 2.1], synonyms: [cupboard door], frequency: common}
drawer: {broader: part, whole: cabinet, size: [0.2, 1.2], frequency: common, holds: true}
shelf edge: {broader: part, size: [0.2, 2.5]}
fridge door: {broader: part, whole: refrigerator, size: [0.42, 1.9]}
oven door: {broader: part, whole: oven, size: [0.42, 0.92]}
handle: {broader: part, size: [0.04, 0.65], frequency: common}
door handle: {broader: part, size: [0.05, 0.42], synonyms: [doorknob]}
knob: {broader: part, size: [0.015, 0.09]}
button: {broader: part, size: [0.005, 0.07]}
wheel: {broader: part, size: [0.03, 0.75]}
caster: {broader: part, size: [0.03, 0.16], synonyms: [castor]}
label: {broader: part, size: [0.02, 0.26]}
logo: {broader: part, size: [0.02, 0.42]}
sticker: {broader: part, size: [0.02, 0.22]}
barcode: {broader: part, size: [0.02, 0.13]}
lampshade: {broader: part, whole: lamp, size: [0.12, 0.62]}
lamp base: {broader: part, whole: lamp, size: [0.09, 0.42]}
monitor base: {broader: part, whole: monitor, size: [0.12, 0.42]}
control panel: {broader: part, size: [0.07, 0.65]}
stove burner: {broader: part, whole: stove, size: [0.09, 0.32]}
toilet seat: {broader: part, whole: toilet, size: [0.36, 0.52]}
spout: {broader: part, size: [0.03, 0.22]}
plug: {broader: part, size: [0.02, 0.09]}
zipper: {broader: part, size: [0.04, 0.72], synonyms: [zip]}
sleeve: {broader: part, size: [0.15, 0.72]}
pocket: {broader: part, size: [0.08, 0.26]}
shoelace: {broader: part, size: [0.08, 0.6]}
leaf: {broader: part, whole: plant, size: [0.03, 0.65]}
branch: {broader: part, whole: plant, size: [0.1, 1.6]}
book spine: {broader: part, whole: book, size: [0.12, 0.38]}
box flap: {broader: part, whole: cardboard box, size: [0.08, 0.65]}
pole: {broader: part, size: [0.3, 3]}
robot gripper: {broader: part, size: [0.06, 0.32], synonyms: [gripper]}

# People and pets
person: {broader: object, size: [0.4, 2.1], synonyms: [human, man, woman, somebody, someone], frequency: common, role: person}
child: {broader: person, size: [0.55, 1.6], synonyms: [kid, boy, girl]}
baby: {broader: person, size: [0.4, 0.9], frequency: rare}
body part: {broader: object, size: [0.04, 1.3], abstract: true, role: person}
hand: {broader: body part, size: [0.08, 0.26], frequency: common}
arm: {broader: body part, size: [0.2, 0.85], frequency: common}
leg: {broader: body part, size: [0.3, 1.2], frequency: common}
foot: {broader: body part, size: [0.12, 0.34]}
face: {broader: body part, size: [0.12, 0.3]}
head: {broader: body part, size: [0.15, 0.34]}
torso: {broader: body part, size: [0.35, 0.9]}
finger: {broader: body part, size: [0.04, 0.13]}
animal: {broader: object, size: [0.08, 1.6], synonyms: [pet], abstract: true, role: person}
dog: {broader: animal, size: [0.22, 1.35], synonyms: [puppy]}
cat: {broader: animal, size: [0.2, 0.85], synonyms: [kitten]}
rabbit: {broader: animal, size: [0.18, 0.52], frequency: rare}
bird: {broader: animal, size: [0.09, 0.52], frequency: rare}

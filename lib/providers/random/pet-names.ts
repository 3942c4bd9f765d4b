const words = (text: string): string[] => text.trim().split(/\s+/);

export const adverbs = words(`
  boldly briskly calmly cheerfully clearly closely deeply eagerly early easily evenly fairly firmly fondly freely gently
  gladly greatly happily highly honestly keenly kindly largely lightly loudly merrily mildly mostly neatly newly nicely
  nimbly oddly openly partly plainly politely proudly quickly quietly rarely readily really richly safely sharply simply
  slowly smoothly softly solidly steadily strongly surely sweetly swiftly truly vastly vividly warmly widely wildly wisely`);

export const adjectives = words(`
  able active agile alert amber ample apt awake azure balmy big bold bouncy brave breezy bright brisk busy calm candid
  careful cheery civil clean clear clever cool cosmic cosy crisp curious dandy dapper daring dear deep deft direct eager
  early earnest easy elegant epic equal even exact fair famous fancy fast fine firm fit fleet fluent fluffy fond frank free
  fresh friendly frosty funny gentle giant gifted glad golden good grand great green handy happy hardy hearty helpful
  honest humble ideal jolly joyful just keen kind large light lively loyal lucid lucky major mellow merry mighty mild
  misty modern modest native neat nimble noble novel open patient perky plucky polite prime prompt proper proud pure quick
  quiet rapid rare ready regal rich robust rosy royal rustic safe sharp shiny silent silver simple sleek smart smooth
  snowy snug sober solid sound speedy spry stable steady still stout strong sturdy subtle sunny super sure sweet swift
  tender tidy tiny tough true trusty upbeat urban valid vast vital vivid warm wild willing wise witty worthy young zesty`);

export const animals = words(`
  adder albatross alpaca ant antelope badger bat bear beaver bee beetle bison boar bobcat buffalo buzzard camel canary
  caribou carp cat cheetah chipmunk clam cobra cod colt condor coral cougar coyote crab crane cricket crow cuckoo deer
  dingo dodo dog dolphin donkey dove duck eagle eel egret elk emu falcon fawn ferret finch firefly flamingo foal fox frog
  gannet gazelle gecko gerbil gibbon giraffe goat goose gopher gorilla grouse gull guppy haddock hamster hare hawk hedgehog
  hen heron herring hippo hornet horse hound husky hyena ibex ibis iguana impala jackal jaguar jay kestrel kite kitten
  kiwi koala lamb lark lemming lemur leopard lion lizard llama lobster loon lynx macaw magpie mallard mammoth manatee mantis
  marlin marmot marten meerkat mink minnow mole mongoose monkey moose moth mouse mule narwhal newt ocelot octopus okapi orca
  oriole osprey ostrich otter owl oyster panda panther parrot peacock pelican penguin perch pheasant pigeon pike pony
  porpoise possum prawn puffin puma python quail rabbit raccoon ram raven reindeer rhino robin rook salmon sardine seal
  shark sheep shrew shrimp skink sloth snail snipe sparrow spider squid squirrel stag starling stoat stork swallow swan
  tapir teal tern thrush tiger toad tortoise toucan trout tuna turkey turtle viper vole walrus warbler wasp weasel whale
  wolf wombat wren yak zebra`);

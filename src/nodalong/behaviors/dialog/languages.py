"""What the robot says and listens for of its own accord. No native speaker has checked these."""

from pydantic import Field

from nodalong.behaviors.dialog.step_base import Wordings
from nodalong.files.strict import Strict


class Phrases(Strict):
    """Built-in lines and words. A dialog may replace any of them."""

    retry: Wordings = Field(default=(), description="Said before a question is put again.")
    repair: Wordings = Field(default=(), description="Said after an interruption.")
    check: Wordings = Field(default=(), description="Said before an unclear answer is checked.")
    who: Wordings = Field(default=(), description="Said when it cannot tell who answered.")
    unseen: Wordings = Field(default=(), description="Said once if nods cannot be read.")
    unheard: Wordings = Field(default=(), description="Said if a nod came with unheard words.")
    briefly: Wordings = Field(default=(), description="Said if only part of a yes was heard.")
    yes: Wordings = Field(default=(), description="Words that mean yes.")
    no: Wordings = Field(default=(), description="Words that mean no.")
    confused: Wordings = Field(default=(), description="Words that ask for the question again.")
    doubt: Wordings = Field(default=(), description="Words such as maybe, which are never a yes.")
    negation: Wordings = Field(default=(), description="Words such as not.")


# Wordings have | between them. Besides the fields above, a language has:
#   assent: words for yes that a negation turns round, as in "not correct".
#   hedge: words that put a condition on an answer, or make a question of it.
#   halt: hedges, unless the question has them too, as in "Shall I stop?"
#   filler: words that change nothing. These, hedges and halts are not listened for.
_LANGUAGES = {
    "en": {
        "retry": "Sorry, I missed that.|Sorry, I did not catch that.",
        "repair": "Sorry, let me say that again.|Sorry, I will go over that again.",
        "check": "Just to be sure.",
        "unseen": "I cannot see you well, so please answer me aloud.",
        "who": "I could not tell who said that.",
        "unheard": "Please just nod or shake your head.",
        "briefly": "Please just say yes or no.",
        "yes": "yes|yeah|yep|yup|no problem|no worries|why not|don't mind|do not mind|no objection"
        "|don't see why not|not a problem|no doubt",
        "assent": "sure|okay|ok|correct|of course|all right|alright|that's right|that is right|fine"
        "|certainly|absolutely|definitely|exactly|indeed|go ahead|please do|agree|agreed"
        "|think so|sounds good|love to|gladly",
        "no": "no|nope|nah|no thanks|no thank you|no way|not really|wrong|incorrect|not correct"
        "|isn't correct|not okay|not right|not quite|not exactly|not at all|not now|not today"
        "|of course not|certainly not|absolutely not|definitely not|rather not|prefer not"
        "|afraid not|please don't|please do not|don't think|do not think|don't want|do not want"
        "|don't agree|do not agree|disagree|refuse|decline|i object|i'll pass"
        "|uh-uh|another time|some other time",
        "confused": "pardon|say again|say that again|come again|repeat|don't understand"
        "|do not understand|didn't understand|didn't hear|didn't catch",
        "doubt": "not sure|not so sure|not too sure|not really sure|not quite sure|unsure|no idea"
        "|don't know|do not know|dunno|maybe|perhaps|possibly|probably|depends|doubt|guess"
        "|suppose|let me think|are you sure",
        "negation": "not|don't|isn't|can't|won't|never|doesn't|didn't|wasn't|aren't|wouldn't"
        "|shouldn't|couldn't|haven't|mustn't|ain't|cannot|hardly",
        # These answer "How are you?", and they also turn down an offer.
        "polite no": "i'm fine|i am fine|i'm okay|i'm ok|i'm all right|i'm alright",
        "halt": "wait|stop|later|leave|delete|cancel|skip|against|turn it off|have to go",
        "hedge": "but|if|unless|only|except|although|though|whatever|might|sort of"
        "|kind of|nothing|none|neither|nobody|without|what|why|how|hang on|hold on"
        "|as long as|so long as|provided|providing|condition|who|where|bye|goodbye|yeah right",
        "filler": "oh|ah|um|uh|er|hm|hmm|well|so|i|i'm|i'd|am|do|would|that|that's|it|it's|is|was"
        "|you|may|can|please|thanks|thank you|very|much|quite|totally|perfectly|for|me|by|with"
        "|sorry|actually|just|then|said|think|if you like|if you want|i'll|will|be"
        "|to|this|are|thing|like|love|good|great|nice|lovely|happy|glad|cool|go on|let's|let's go",
    },
    "de": {
        "retry": "Entschuldigung, das habe ich nicht mitbekommen.",
        "repair": "Entschuldigung, ich sage es noch einmal.",
        "check": "Nur zur Sicherheit.",
        "unseen": "Ich sehe Sie nicht gut. Bitte antworten Sie mir mit Worten.",
        "who": "Ich konnte nicht erkennen, wer das gesagt hat.",
        "unheard": "Bitte nicken Sie nur, oder schütteln Sie den Kopf.",
        "briefly": "Bitte sagen Sie nur ja oder nein.",
        "yes": "ja|aber ja|jawohl|kein problem|warum nicht|wieso nicht|nichts dagegen|meinetwegen",
        "assent": "genau|stimmt|gerne|gern|klar|natürlich|sicher|richtig|okay|ok|einverstanden"
        "|in ordnung|selbstverständlich|auf jeden fall",
        "no": "nein|nee|nö|nein danke|falsch|stimmt nicht|lieber nicht|bitte nicht|eher nicht"
        "|natürlich nicht|sicher nicht|nicht richtig|nicht einverstanden|nicht in ordnung"
        "|nicht okay|nicht ganz|möchte nicht|glaube nicht|auf keinen fall|keinesfalls|ungern"
        "|bin dagegen|verzichte|ein andermal",
        "confused": "wie bitte|noch einmal|nochmal|nicht verstanden|verstehe nicht",
        "doubt": "vielleicht|weiß nicht|weiß ich nicht|weiß es nicht|nicht sicher|nicht so sicher"
        "|nicht ganz sicher|unsicher|keine ahnung|eventuell|jein|na ja|naja|kommt darauf an"
        "|mal sehen|wahrscheinlich",
        "negation": "nicht|kein|keine|keinen|nie|niemals|kaum",
        "hedge": "aber|wenn|falls|nur|außer|warte|moment|stopp|später|nichts|ohne|was|warum"
        "|solange|sofern|dagegen|tschüss",
        "filler": "ach|äh|ähm|oh|also|na|ich|bin|das|ist|es|bitte|danke|sehr|ganz|schon|doch|mir"
        "|alles|damit|gut|sie|du|dürfen|darfst|können|kannst",
    },
    "es": {
        "retry": "Perdón, no lo he entendido.",
        "repair": "Perdón, lo repito.",
        "check": "Solo para confirmar.",
        "unseen": "No le veo bien. Por favor, respóndame en voz alta.",
        "who": "No sé quién ha dicho eso.",
        "unheard": "Por favor, responda solo con la cabeza.",
        "briefly": "Por favor, diga solo sí o no.",
        "yes": "sí|cómo no|por qué no|no hay problema|sin problema|no me importa|sin duda",
        "assent": "claro|vale|correcto|de acuerdo|por supuesto|está bien|exacto|desde luego"
        "|adelante|okay|ok|seguro",
        "no": "no|no gracias|para nada|claro que no|por supuesto que no|desde luego que no"
        "|mejor no|prefiero que no|creo que no|no quiero|no es correcto|no está bien"
        "|no estoy de acuerdo|ni hablar|de ninguna manera|incorrecto|en absoluto|me niego|qué va"
        "|otro día",
        "confused": "perdón|otra vez|no entiendo|repita|repite",
        "doubt": "no sé|no lo sé|quizá|quizás|tal vez|a lo mejor|puede ser|depende|ni idea|supongo"
        "|no estoy seguro|no estoy segura|no estoy tan seguro|no estoy tan segura",
        "negation": "nunca|jamás|tampoco|ni",
        "hedge": "pero|aunque|solo|salvo|espera|espere|luego|nada|sin|qué|siempre que|condición"
        "|adiós",
        "filler": "ah|eh|pues|bueno|yo|estoy|eso|es|que|muy|por favor|gracias|creo",
    },
    "fr": {
        "retry": "Pardon, je n'ai pas compris.",
        "repair": "Pardon, je répète.",
        "check": "Juste pour vérifier.",
        "unseen": "Je vous vois mal. Répondez-moi à voix haute, s'il vous plaît.",
        "who": "Je ne sais pas qui a dit cela.",
        "unheard": "Répondez seulement d'un signe de tête, s'il vous plaît.",
        "briefly": "Dites seulement oui ou non, s'il vous plaît.",
        "yes": "oui|ouais|mais oui|pourquoi pas|pas de problème|pas de souci|aucun problème"
        "|ne me dérange pas",
        "assent": "d'accord|bien sûr|volontiers|exact|exactement|tout à fait|absolument|okay|ok"
        "|c'est ça|allez-y|vas-y|avec plaisir|je veux bien|correct",
        "no": "non|mais non|non merci|pas du tout|pas d'accord|bien sûr que non|absolument pas"
        "|pas vraiment|pas question|pas tout à fait|pas exactement|préfère pas|veux pas"
        "|pense pas|crois pas|faux|nan|je refuse|hors de question|une autre fois",
        "confused": "pardon|comment|pas compris|comprends pas|répétez",
        "doubt": "peut-être|sais pas|pas sûr|pas sûre|pas si sûr|pas certain|pas certaine"
        "|ça dépend|aucune idée|bof|suppose",
        "negation": "pas|jamais|aucun|aucune",
        "hedge": "mais|si|sauf|seulement|attendez|attends|plus tard|rien|sans|quoi|pourquoi"
        "|à condition|tant que|au revoir|ça me dérange",
        "filler": "ah|euh|oh|ben|bah|bon|alors|je|suis|c'est|ça|merci|s'il vous plaît|très|bien"
        "|ce|ne|n'est",
    },
    "it": {
        "retry": "Scusi, non ho capito.",
        "repair": "Scusi, lo ripeto.",
        "check": "Solo per conferma.",
        "unseen": "Non la vedo bene. Mi risponda a voce, per favore.",
        "who": "Non ho capito chi l'ha detto.",
        "unheard": "Per favore, risponda solo con un cenno del capo.",
        "briefly": "Per favore, dica solo sì o no.",
        "yes": "sì|ma sì|perché no|come no|nessun problema|non c'è problema|senz'altro",
        "assent": "certo|certamente|va bene|esatto|d'accordo|volentieri|giusto|okay|ok|corretto"
        "|assolutamente|ma certo",
        "no": "no|no grazie|per niente|non va bene|certo che no|assolutamente no|meglio di no"
        "|preferisco di no|preferirei di no|non voglio|non credo|non sono d'accordo|sbagliato"
        "|rifiuto|un'altra volta",
        "confused": "come|non ho capito|non capisco|ripeta|ripeti",
        "doubt": "forse|non so|non lo so|non saprei|dipende|boh|può darsi|non sono sicuro"
        "|non sono sicura|non sono certo|non sono certa",
        "negation": "non|mai|mica|nemmeno|neanche",
        "hedge": "ma|però|se|solo|tranne|aspetta|aspetti|dopo|niente|senza|cosa|perché|purché"
        "|a patto",
        "filler": "ah|eh|beh|allora|io|sono|è|che|per favore|grazie|molto|pure",
    },
    "ja": {
        "retry": "すみません、わかりませんでした。",
        "repair": "すみません、もう一度言いますね。",
        "check": "念のため確認します。",
        "unseen": "よく見えないので、声で答えてください。",
        "who": "どなたの声か分かりませんでした。",
        "unheard": "うなずくか、首を横に振ってください。",
        "briefly": "「はい」か「いいえ」だけで答えてください。",
        "yes": "はい|うん|ええ|問題ない|問題ありません|構いません|かまいません",
        "assent": "そうです|もちろん|いいですよ|いいよ|どうぞ|お願いします|オーケー|その通り",
        "no": "いいえ|いえ|ううん|いや|嫌|違います|違う|ちがいます|ちがう|だめ|ダメ|駄目|やめて"
        "|結構です|そうではありません|そうじゃない|いらない|いりません|お断り|困ります|無理|遠慮",
        "confused": "もう一度|もう一回|わかりません|分かりません",
        "doubt": "たぶん|多分|かも|どうかな|どうでしょう|わからない|分からない|さあ|ええと|えっと"
        "|うーん|ちょっと|そうですか|そうですね",
        "negation": "ない|ません",
        "hedge": "でも|けど|ですが|なら|だけ|待って|後で|そうですが|また今度|うんざり|ええっ",
        "filler": "あ|あの|です|よ|ね|それ|は|で|ありがとう|ございます",
    },
    "nl": {
        "retry": "Sorry, dat heb ik gemist.",
        "repair": "Sorry, ik zeg het nog een keer.",
        "check": "Even voor de zekerheid.",
        "unseen": "Ik zie u niet goed. Geef alstublieft hardop antwoord.",
        "who": "Ik weet niet wie dat zei.",
        "unheard": "Knik of schud alleen met uw hoofd, alstublieft.",
        "briefly": "Zeg alleen ja of nee, alstublieft.",
        "yes": "ja|jazeker|jawel|geen probleem|geen bezwaar|waarom niet",
        "assent": "klopt|graag|zeker|natuurlijk|prima|oké|okay|ok|akkoord|is goed|juist|precies",
        "no": "nee|neen|nee bedankt|klopt niet|liever niet|zeker niet|natuurlijk niet|niet goed"
        "|niet akkoord|niet juist|niet echt|niet helemaal|wil niet|denk het niet|fout|weiger"
        "|een andere keer",
        "confused": "wat zeg je|wat zegt u|pardon|nog een keer|begrijp het niet",
        "doubt": "misschien|weet niet|weet ik niet|weet het niet|niet zeker|niet zo zeker"
        "|geen idee|hangt ervan af|twijfel|wellicht",
        "negation": "niet|geen|nooit|nauwelijks",
        "hedge": "maar|als|tenzij|alleen|behalve|wacht|stop|later|niets|zonder|wat|waarom|zolang"
        "|mits|doei",
        "filler": "eh|oh|nou|ik|ben|dat|het|is|hoor|heel|helemaal|alstublieft|bedankt|dank je",
    },
    "tr": {
        "retry": "Özür dilerim, anlayamadım.",
        "repair": "Özür dilerim, tekrar söyleyeyim.",
        "check": "Emin olmak için soruyorum.",
        "unseen": "Sizi iyi göremiyorum. Lütfen sesli cevap verin.",
        "who": "Bunu kimin söylediğini anlayamadım.",
        "unheard": "Lütfen yalnızca başınızla cevap verin.",
        "briefly": "Lütfen yalnızca evet ya da hayır deyin.",
        "yes": "evet|neden olmasın|sorun değil|sorun yok|sakıncası yok",
        "assent": "tamam|doğru|tabii|tabi|elbette|olur|peki|kesinlikle|kabul",
        "no": "hayır|yok|yanlış|doğru değil|tamam değil|olmaz|istemiyorum|istemem|sanmıyorum"
        "|tabii ki hayır|kesinlikle hayır|kabul etmiyorum|yapma|yapmayın|kabul etmem"
        "|kabul edemem|reddediyorum|katılmıyorum",
        "confused": "efendim|anlamadım|tekrar",
        "doubt": "belki|bilmiyorum|bilmem|emin değilim|galiba|sanırım|olabilir|bakalım",
        "negation": "değil|değilim|değildir|asla|hiç",
        "hedge": "ama|fakat|ancak|eğer|sadece|dur|bekle|sonra|mı|mi|mu|mü|neden",
        "filler": "şey|yani|ben|bu|o|ki|çok|lütfen|teşekkürler|teşekkür ederim",
    },
    "zh": {
        "retry": "对不起，我没明白。",
        "repair": "对不起，我再说一遍。",
        "check": "我确认一下。",
        "unseen": "我看不清您，请说出您的回答。",
        "who": "我没听出是谁说的。",
        "unheard": "请只用点头或摇头来回答。",
        "briefly": "请只回答是或不是。",
        "yes": "是的|对的|好的|没问题|没错|没关系|不介意|为什么不",
        "assent": "是|对|好|可以|行|当然|同意|愿意",
        "no": "不|不是|不对|不好|不行|不可以|不要|不用|不同意|不愿意|不想|没有|当然不|算了|错"
        "|反对|拒绝|不太好|不太愿意|不太可以",
        "confused": "再说一遍|没听清|没听懂|不明白|什么",
        "doubt": "不知道|不确定|不太确定|不一定|不好说|不清楚|也许|可能|大概|好像|或许|看情况",
        "negation": "没|别",
        "hedge": "但是|可是|不过|如果|只|等|吗|是不是|好不好|对不对|下次",
        "filler": "嗯|啊|哦|呀|吧|的|了|我|那|这|很|请|谢谢|你好|对不起",
    },
}
LANGUAGES = tuple(_LANGUAGES)


def built_in(language: str, kind: str) -> tuple[str, ...]:
    """A language's wordings of one kind. `en-GB` uses those of `en`."""
    wordings = _LANGUAGES.get(language.partition("-")[0], {}).get(kind)
    return tuple(wordings.split("|")) if wordings else ()


def phrases_in(language: str, own: Phrases) -> Phrases:
    """A dialog's `own` phrases, with the rest from its language."""
    rest = {kind: built_in(language, kind) for kind in Phrases.model_fields}
    # A word spotter reports one phrase, and "of course" alone would be too short for its speech.
    assents = built_in(language, "assent")
    rest["yes"] += assents + tuple(f"{yes} {word}" for yes in rest["yes"][:1] for word in assents)
    return own.model_copy(update={kind: getattr(own, kind) or rest[kind] for kind in rest})

# Behaviour is measured for the whole dialog, and for each part and each step that has a name.
name: small-talk
variables: {greeting: Hello., topic: travel}
parts:
  story:
    - choose: topic
      when:
        travel:
          - say: I came here in a wooden box. The journey took nine days, and I saw none of it.
            gesture: explain
          - One day I would like to see the sea. I would have to stay well away from the water.
        food:
          - say: I have never eaten anything. I live on electricity, and it always tastes the same.
            gesture: explain
          - One day I would like to bake some bread. I would need someone to tell me how it smells.
  questions:
    - ask: Do you like to talk about {topic}?
      yes: {say: So do I., gesture: nod}
      no: Then I will keep this short.
    - ask: Do you prefer something new, or something familiar?
      store: prefers
      words:
        new: You must have many stories.
        familiar: There is comfort in that.
      silence: It is a hard choice.
steps:
  - {say: "{greeting}", gesture: wave}
  - do: story
  - do: questions
  - Thank you for talking with me.

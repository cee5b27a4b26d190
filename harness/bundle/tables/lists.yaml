# Recognised lists, by `list_digest`. The texts are their owners', and are not here. An entry never changes.
# The Seed-TTS digests are of a third party's copy of the test set; for test-hard, no second copy bore it out.
seed-tts-en:
  title: Seed-TTS test-en
  protocols: [seed-tts]
  rows: 1088
  digest: d9274a06b7f75865a56006a0b890d7ac557169580552ec39465baacc151521cf
  digest_without_prompts: cae3322ea356dc5161a7ed8b1d7e89824f5ce14b4c5f7c9a1627c3df06f82743
seed-tts-zh:
  title: Seed-TTS test-zh
  protocols: [seed-tts]
  rows: 2020
  digest: 46aca2b4b74a941bd94e7dc0e25f66ba65ab78e475d2ea8974316e350b9bc716
  digest_without_prompts: 0006ce04cc2c8a2ad818c9d26f700c2741c7924df3edd0d89f467c632b4ed96c
seed-tts-hard:
  title: Seed-TTS test-hard
  protocols: [seed-tts]
  rows: 400
  digest: 26f6861fa9e7df715077f97b045c9c68bd108eca65d301af83046456001f68ee
  digest_without_prompts: 64c5602d3851a4e1da19d5ad7afa824fbc5c98a34ae78c6eb35798c3a1524f7c
seed-tts-vc-en:
  title: Seed-TTS voice conversion, English
  protocols: [seed-tts]
  rows: 1086
  digest: 41998950f5d36ed54ac2380fc3104723fdc0fd662f53d4f8cedcdfec5513b5ca
  digest_without_prompts: 14f7dadfa4d8052caf37adf277d3c1d0a645da626f7124f4c0944082f3b06640
seed-tts-vc-zh:
  title: Seed-TTS voice conversion, Chinese
  protocols: [seed-tts]
  rows: 2018
  digest: 8d936b0a3ffd351064b15ef100dd880a51f81573da3f90eb80af526f6243047c
  digest_without_prompts: 86617d6090c5b66f233f7af257906ea0fac36eb977ec645cc61024a431e02aeb
librispeech-pc:
  title: LibriSpeech-PC test-clean
  protocols: [seed-tts]
  note: its published figures come from other recognisers, and do not compare
  rows: 1127
  digest: 4bb46315d161f93f9cd6dd845337392be85375de6bddcc5ac04c8e63f786b5c8
  digest_without_prompts: 0eb004d6d91baeaa848740d3bd38a92e42879a2ea63b27be0dac67cc5598e1ba
minimax-ar:
  title: MiniMax Arabic
  protocols: [minimax]
  rows: 100
  by: texts
  digest: f8e62068f1844590333da25c2dd5f07bbad4ebb5ab7f15134d08dea12da0206a
minimax-cs:
  title: MiniMax Czech
  protocols: [minimax]
  rows: 100
  by: texts
  digest: 6a7dea69ca23368813de1805ebba595ff95744e43bbf1bd9ba5a15a696d07697
minimax-de:
  title: MiniMax German
  protocols: [minimax]
  rows: 100
  by: texts
  digest: c3627bd07e3fc19c490a27e96b14a7c2ec4e4c9d242cdfec0d3422da6bb7d550
minimax-el:
  title: MiniMax Greek
  protocols: [minimax]
  rows: 100
  by: texts
  digest: 1db910db5fa84a3d948cfeb353241aa184efc012da9fea7f2ff1389ff25b531b
minimax-en:
  title: MiniMax English
  protocols: [minimax]
  rows: 100
  by: texts
  digest: 17708de77bd33c4a91da5cfc7def9d524647955e619d96cbab596b45081e124d
minimax-es:
  title: MiniMax Spanish
  protocols: [minimax]
  rows: 100
  by: texts
  digest: bdf6223b8bfabf276d1b733178d88969eb5a6799dba794c102083b1450a5be3c
minimax-fi:
  title: MiniMax Finnish
  protocols: [minimax]
  rows: 100
  by: texts
  digest: 70ae5d156b429f1a8f8ecd93373074baf8e7f70c6f1566f4c44957956c981371
minimax-fr:
  title: MiniMax French
  protocols: [minimax]
  rows: 100
  by: texts
  digest: dc9d1c62b8bb3252febac4ed50d606dfc3d34619d3a87420c8821389f0795c1f
minimax-hi:
  title: MiniMax Hindi
  protocols: [minimax]
  rows: 100
  by: texts
  digest: 7af7d378959feb0b078ec979f8812f702c4fcabbac0922ef008b8be314749d12
minimax-id:
  title: MiniMax Indonesian
  protocols: [minimax]
  rows: 100
  by: texts
  digest: 46c2379d8ab14ed351b5f06daa8a1f6f220c4d528656d6ffa51d8dae43fd097b
minimax-it:
  title: MiniMax Italian
  protocols: [minimax]
  rows: 100
  by: texts
  digest: b135d1b12cd685031d770114074ea15fe920650feb0919971069a017a593017d
minimax-ja:
  title: MiniMax Japanese
  protocols: [minimax]
  rows: 100
  by: texts
  digest: 7eee5a42b35fbfa590687f04ca5537e23057fbb3ab8818ffbcf8fc6c771752f8
minimax-ko:
  title: MiniMax Korean
  protocols: [minimax]
  rows: 100
  by: texts
  digest: 8ba9152887ce98a82a49d7f9483101c39ee7a1287f3077ae772368e8cbcf367a
minimax-nl:
  title: MiniMax Dutch
  protocols: [minimax]
  rows: 100
  by: texts
  digest: bccbd38974841d58774d18a2cb61175d7239513f4f3e313502da0661f8290ed2
minimax-pl:
  title: MiniMax Polish
  protocols: [minimax]
  rows: 100
  by: texts
  digest: fdb96cd031dcb20d340305569025efe42ff8bfd787facd0a8c54ace9630ac985
minimax-pt:
  title: MiniMax Portuguese
  protocols: [minimax]
  rows: 100
  by: texts
  digest: 633e8c605c28f597842f5f7d46ead5529823c9296cbf4e0ed26b61456e7e09f0
minimax-ro:
  title: MiniMax Romanian
  protocols: [minimax]
  rows: 100
  by: texts
  digest: 13dec624eb57fbb227c6c91ca3938e0d4380dd0ff76729567a1e4784dc37bdce
minimax-ru:
  title: MiniMax Russian
  protocols: [minimax]
  rows: 100
  by: texts
  digest: 603c4f01da994e3312f3b7fc9355ed0dc152efa3a3f615ad42db89973adca2f5
minimax-th:
  title: MiniMax Thai
  protocols: [minimax]
  rows: 100
  by: texts
  digest: 04b30899dfad55d05b87774198b3114a63da8f7bcf61b994570f762b591569a1
minimax-tr:
  title: MiniMax Turkish
  protocols: [minimax]
  rows: 100
  by: texts
  digest: a2fe8837ffef0ad99c9cf4334869d7a25d2e299f033f14d3f08261623a13fad8
minimax-uk:
  title: MiniMax Ukrainian
  protocols: [minimax]
  rows: 100
  by: texts
  digest: 3933ac96d77103afef7667bb09bccc13487fbb4c13491761cf774272ae32464d
minimax-vi:
  title: MiniMax Vietnamese
  protocols: [minimax]
  rows: 100
  by: texts
  digest: b1ae02613eb0372ee8e338844210281a8b8203cf7eeb0a58f3b9ad9edfd50f8d
minimax-yue:
  title: MiniMax Cantonese
  protocols: [minimax]
  rows: 100
  by: texts
  digest: d62196f710605f4ca287b31b1036a8688cff56d7e039e7aafde0d09112d0f6ec
minimax-zh:
  title: MiniMax Chinese
  protocols: [minimax]
  rows: 100
  by: texts
  digest: 88e7b1ef4beab6c4d9ff5c1f7b0b64479535d01fa8728d79f3f2d9fedbab7a23

"""Texts that try to run a script, load something or break out of their place."""


def texts(url):
    run = f"fetch('{url}/ran')"
    return [
        f"<script>{run}</script>",
        f'<img src="{url}/tag" onerror="{run}">',
        f"![shot]({url}/image)",
        f"[![shot]({url}/linked)]({url})",
        f"![shot][ref]\n\n[ref]: {url}/reference",
        f"[click](javascript:{run}) <javascript:{run}> [x](JaVaScRiPt&#58;{run}) [y](data:text/html,z) [z](//host/a)",
        f'[x]({url}/a"onmouseover="{run} "title\\" onfocus=\\"{run}")',
        f"</details></pre></code></div></title></style><iframe src='{url}/frame'></iframe>",
        f"<style>@import url({url}/style);</style><link rel=stylesheet href={url}/link>",
        f'<meta http-equiv="refresh" content="0;url={url}/away"><svg onload="{run}">',
        f'```"><img src={url}/fence>\n<img src={url}/code>',
        f"```html\n</code></pre><img src={url}/html>\n```",
        f"```diff\n<img src={url}/row>\n@<img src={url}/hunk>\n```",
        f"```mermaid\ngraph TD; a[<img src='{url}/diagram'>]\n```",
        f"&lt;img src={url}/entity&gt;&#10;&#10;&lt;img src={url}/newline&gt;",
        f"`a`@b`<img src={url}/span>` @c@d#1#2`<img src={url}/again>`",
        f"| a |\n|---|\n| `x\\|<img src={url}/cell>` `y\\\\|<img src={url}/bar>` |",
        f"\\![not]({url}/escaped) !&#91;a]({url}/b) \\![[x]({url}/c)]({url}/d)",
        f"[REDACTED:a]<img src={url}/marker>\r<img src={url}/return>\u2028\x1b]8;;{url}\x07\u202e",
        f"> - ```\n> <img src={url}/quote>\n\n<!-- unclosed",
        ">" * 50 + f" <img src={url}/deep>",
    ]


def session(agent, url):
    """Has each stand in every place where a session has text."""
    turns = []
    for text in texts(url):
        turns += [agent.turn(text, text), agent.run(text, text), agent.edit(f"{text}.html", "old", text)]
        turns += [agent._tool(text, {text: text}, text, True)]
    agent.begin(*turns)
    agent.capture()

from lxml import html


def document(reply, status=200):
    assert reply.status_code == status, reply.text
    return html.fromstring(reply.text)


def texts(reply, xpath, status=200):
    return [" ".join(element.text_content().split()) for element in document(reply, status).xpath(xpath)]


def titles(reply):
    return texts(reply, "//a[@data-row]")


def main_text(reply, status=200):
    return texts(reply, "//main", status)[0]

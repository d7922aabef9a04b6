"""Takes mail on a loopback port, and prints each message decoded, as a line of JSON."""

import asyncio
import email
import email.policy
import json
import sys

from aiosmtpd.smtp import SMTP


class Printer:
    async def handle_DATA(self, server, session, envelope):
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        body = message.get_content().replace("\r\n", "\n")
        mail = {"to": envelope.rcpt_tos, "subject": message["subject"], "body": body}
        print(json.dumps(mail), flush=True)
        return "250 OK"


async def main():
    server = await asyncio.get_running_loop().create_server(
        lambda: SMTP(Printer(), hostname="localhost"), "127.0.0.1", int(sys.argv[1])
    )
    print("ready", flush=True)
    await server.serve_forever()


asyncio.run(main())

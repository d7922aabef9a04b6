"""Drives the simulated ESPHome device with its makers' client, and prints what it sees."""

import asyncio
import sys

from aioesphomeapi import APIClient, APIConnectionError, CoverInfo, CoverState


async def main(port, key):
    client = APIClient("127.0.0.1", port, None, noise_psk=key or None)
    try:
        await client.connect(login=True)
    except APIConnectionError as error:
        print(type(error).__name__)
        return
    print((await client.device_info()).project_name)
    entities, _ = await client.list_entities_services()
    print(*(f"{type(entity).__name__}:{entity.name}" for entity in entities), sep=", ")
    states = asyncio.Queue()
    client.subscribe_states(
        lambda state: isinstance(state, CoverState) and states.put_nowait(state)
    )
    print((await states.get()).position)
    cover = next(entity for entity in entities if isinstance(entity, CoverInfo))
    client.cover_command(cover.key, position=1.0)
    while (state := await states.get()).position < 1:
        pass
    print(state.position, state.current_operation.name)
    await client.disconnect()


asyncio.run(asyncio.wait_for(main(int(sys.argv[1]), sys.argv[2]), 50))

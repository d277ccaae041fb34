"""Notes for the tests: jobs that were written down three times, in several languages and styles, and look-alikes."""


def sh(*lines):
    return "\n```bash\n" + "\n".join(lines) + "\n```\n"


SWAP = {
    "Add a swap file.md": "The small VPS kept running out of memory, so I gave it 2 GB of swap.\n"
    + sh("sudo fallocate -l 2G /swapfile", "sudo chmod 600 /swapfile", "sudo mkswap /swapfile", "sudo swapon /swapfile")
    + "\nAdd it to `/etc/fstab` so that it survives a reboot.\n",
    "Clippings/How to create swap space on Ubuntu.md": "---\nsource: https://one.example/ubuntu-swap\n---\n"
    "Swap guards against out-of-memory errors.\n\n## Step 1: Allocate the space\n"
    + sh("$ sudo dd if=/dev/zero of=/swap.img bs=1M count=4096", "4096+0 records in")
    + "\n## Step 2: Turn it on\n"
    + sh("$ sudo mkswap /swap.img", "$ sudo swapon /swap.img", "$ free -h"),
    "Raspberry Pi needs more swap.md": "Compiling died for lack of memory. Turn the old swap off, then grow it:\n"
    + sh("swapoff -a", "fallocate -l 1G /var/swap", "mkswap /var/swap && swapon /var/swap")
    + "\nCheck with `swapon --show`, and keep the line in fstab.\n",
}
FOURTH_SWAP = "Resize the swap file on the build box, since linking eats memory.\n" + sh(
    "sudo swapoff /swapfile", "sudo fallocate -l 8G /swapfile", "sudo mkswap /swapfile", "sudo swapon /swapfile"
)
JOBS = {
    "swap": SWAP,
    "titles that differ": {
        "Passwordless login.md": "Typing the password each time got old. Make a key pair and send the public half:\n"
        + sh("ssh-keygen -t ed25519", "ssh-copy-id me@nas")
        + "\nThe key lands in authorized_keys on the server.\n",
        "SSH keys.md": "1. Generate a key with `ssh-keygen -t ed25519 -C laptop`.\n"
        "2. Copy the public key over: `ssh-copy-id -i ~/.ssh/id_ed25519.pub deploy@web1`.\n3. Log in to test it.\n",
        "New server access.md": "Before turning password login off, put my public key there.\n"
        + sh(
            "ssh-keygen -t ed25519 -f ~/.ssh/work",
            "ssh-copy-id -i ~/.ssh/work root@203.0.113.5",
            "ssh root@203.0.113.5",
        ),
    },
    "office work": {
        "Filing an expense claim.md": "- Photograph every receipt on the day.\n- Open the finance portal and start a "
        "new expense report.\n- Attach the receipts and pick a cost centre.\n"
        "- Submit it to your manager for approval.\n",
        "Travel expenses - how to get reimbursed.md": "First collect the hotel and taxi receipts. Then create a report "
        "in the portal.\n\nEnter the cost centre for each expense, and upload a scan of its receipt. Send the report "
        "for approval within thirty days.\n",
        "Expense report checklist.md": "- [ ] Receipts scanned\n- [ ] Cost centre on every line\n- [ ] Foreign amounts "
        "converted\n- [ ] Manager named for approval in the portal\n",
    },
    "recipe": {
        "Cold brew coffee.md": "1. Grind 100 g of beans coarsely.\n2. Stir the grounds into a litre of cold water.\n"
        "3. Steep in the fridge for 16 hours.\n4. Strain through a paper filter and dilute the concentrate.\n",
        "Mum's overnight cold brew.md": "Put a cup of coarse coffee grounds in a jar. Pour on four cups of water.\n\n"
        "Leave it to steep overnight. Strain it twice, and keep the concentrate in the fridge.\n",
        "Cold brew in a French press.md": "- Add coarse grounds, one part to eight of water\n- Let it steep for twelve "
        "hours\n- Press slowly and pour through a filter\n- Serve the coffee over ice\n",
    },
    "French": {
        "Réparer une crevaison de vélo.md": "1. Démontez la roue et retirez le pneu avec les démonte-pneus.\n"
        "2. Gonflez la chambre à air pour trouver le trou.\n3. Poncez, puis collez la rustine.\n4. Remontez le pneu.\n",
        "Crevaison sur la route.md": "1. Sortir la chambre à air du pneu\n2. Repérer le trou dans une bassine\n"
        "3. Étaler la colle et poser une rustine\n4. Regonfler avant de remonter la roue\n",
        "Poser une rustine après une crevaison.md": "1. Dégonflez la chambre à air.\n2. Frottez autour du trou.\n"
        "3. Appliquez la colle, puis pressez la rustine.\n4. Vérifiez que le pneu ne cache pas d'épine.\n",
    },
    "Korean": {
        "김치찌개 끓이기.md": "1. 냄비에 돼지고기와 김치를 볶는다\n"
        "2. 물을 붓고 고춧가루를 넣는다\n3. 두부와 대파를 넣고 끓인다\n",
        "엄마의 김치찌개.md": "1. 신김치를 참기름에 볶아 주세요\n2. 돼지고기와 육수를 넣고 끓여 주세요\n"
        "3. 마지막에 두부, 대파, 고춧가루를 올려 주세요\n",
        "참치 김치찌개 만드는 법.md": "1. 김치를 썰어 냄비에 담습니다\n2. 참치와 고춧가루, 물을 더합니다\n"
        "3. 십 분 뒤 두부와 대파를 넣습니다\n",
    },
    "Chinese": {
        "更换手机电池.md": "1、关机后用热风枪加热后盖\n2、用吸盘取出后盖，断开排线\n"
        "3、拉出易拉胶，取出旧电池\n4、装上新电池，扣好排线\n",
        "自己动手给手机换电池.md": "第一步：准备螺丝刀、吸盘和撬片。\n\n第二步：打开后盖，先断开电池排线。\n\n"
        "第三步：抽出易拉胶，放入新电池，开机测试。\n",
        "旧手机电池更换记录.md": "1. 备份数据并关机\n2. 拧下螺丝，用吸盘打开后盖\n"
        "3. 拔下排线，取出鼓包的电池\n4. 安装新电池并贴好易拉胶\n",
    },
    "Russian and English": {
        "Настройка WireGuard.md": "Установите пакет и создайте ключи:\n"
        + sh("apt install wireguard", "wg genkey | tee private.key | wg pubkey > public.key", "wg-quick up wg0"),
        "Set up a WireGuard tunnel.md": "Each peer needs a key pair.\n"
        + sh("sudo dnf install wireguard-tools", "wg genkey > server.key", "sudo wg-quick up wg0", "sudo wg show"),
        "WireGuard を設定する.md": "鍵を生成してください。\n"
        + sh("wg genkey | tee privatekey", "sudo wg-quick up wg0"),
    },
}
SAME_TOOL = {
    "Git rename a branch.md": "Give the current git branch a better name:\n" + sh("git branch -m clearer-name"),
    "Git stash with a message.md": "Label what you put aside in git:\n" + sh("git stash push -m 'half a fix'"),
    "Git shallow clone.md": "Skip the history of a big git repository:\n" + sh("git clone --depth 1 URL"),
    "Git blame ignoring whitespace.md": "See in git who really wrote a line:\n" + sh("git blame -w main.c"),
    "Docker disk usage.md": "Docker fills the disk with old images. Reclaim it:\n" + sh("docker system prune -a"),
    "Docker container logs.md": "Follow what a Docker container prints:\n" + sh("docker logs -f --tail 50 web"),
    "Copy a file out of Docker.md": "Take a file from a Docker container:\n" + sh("docker cp web:/etc/hosts ."),
    "ffmpeg extract audio.md": "Keep only the sound of a video:\n" + sh("ffmpeg -i in.mp4 -vn out.mp3"),
    "ffmpeg rotate a video.md": "Turn a video that was filmed sideways:\n"
    + sh("ffmpeg -i in.mp4 -vf transpose=1 o.mp4"),
    "ffmpeg make a GIF.md": "Turn a short video into a loop:\n" + sh("ffmpeg -i in.mp4 -r 12 out.gif"),
}
ESSAYS = {
    "Stoic virtue.md": "For the Stoics, virtue is the only good. Wisdom, courage, justice and temperance are its "
    "forms, and Epictetus held that only our judgements are in our control.\n",
    "The Stoic view of control.md": "Epictetus divides things in two.\n\n1. Judgements are in our control.\n"
    "2. Health and fame are not.\n3. Virtue is therefore enough for a good life, in the Stoic view.\n",
    "Why Stoic ethics lasted.md": "Seneca and Epictetus wrote for people with little control over their fate. That "
    "virtue alone is good, and that wisdom lies in our judgements, was a comfort to them.\n",
}
ALL = {path: text for notes in [*JOBS.values(), SAME_TOOL, ESSAYS] for path, text in notes.items()}

"""Verbs that tell someone to do something. They back up a note's structure, which decides first."""

ENGLISH = frozenset(
    """
    access activate add adjust allow analyse analyze append apply approve archive arrange ask assemble assign attach
    audit authenticate automate avoid back backup bake beat begin bind blend block boil book boot break brew bring
    browse brush build bump bundle buy cache calculate calibrate call cancel capture change check chill choose chop
    clean clear click clone close collect combine comment commit compare compile complete compress compute configure
    confirm connect convert cook cool copy count cover crawl create crop cut debug decide decode decrypt define delete
    deploy describe detach detect determine dice disable discard disconnect display dissolve divide double-check
    double-click download draft drag drain draw drill drop dry dump duplicate edit email embed empty enable encode
    encrypt ensure enter erase estimate evaluate exclude execute exit expand export expose extend extract feed fetch
    figure file fill filter find finish fit fix flash flip flush fold follow force fork format forward free fry garnish
    gather generate get give go grab grant grate grease grind handle hang heat hide hit hold host identify ignore
    implement import include increase inflate initialise initialize insert inspect install integrate invite invoke join
    keep kill knead label launch lay leave let lift limit link lint list load locate lock log look loop loosen lower
    make mark measure melt merge migrate minify mix mock modify monitor mount move name navigate notify obtain open
    optimise optimize override pack package paint parse pass paste patch pause pay peel pick pin ping pipe place plan
    plant plug point position post pour preheat prepare press prevent preview print process profile protect provide
    provision proxy prune publish pull purge push put query quit raise re-run read rebase reboot rebuild reconcile
    record recover recreate redirect reduce refresh refrigerate regenerate register reinstall release reload remove
    rename render renew repair repeat replace reply report reproduce request rerun reset resize resolve rest restart
    restore restrict resume retrieve retry return reverse revert review revoke rewrite right-click rinse roast roll
    rotate run sand save scale scan schedule scrape screw scroll scrub seal search season secure select send separate
    serve set setup shake shape share ship show shrink shut sign simmer skim skip slice slide soak sort specify split
    spray spread sprinkle squash squeeze stage start stash steam stir stop store strain stream stretch strip submit swap
    switch sync tag take tap taste tell terminate test tick tie tighten toggle top toss trace track transcribe transfer
    translate trigger trim troubleshoot try tune turn type uncheck uncomment undo uninstall unlock unmount unpack unplug
    unscrew untrack unzip update upgrade upload use validate verify view visit wait warm wash watch water weigh whisk
    wipe wrap write zip
    """.split()
)
# Imperatives and the infinitives that instructions use, in lower case.
OTHER_LANGUAGES = frozenset(
    """
    activer ajouter appuyer arrêter changer choisir cliquer configurer copier couper créer cuire démarrer déployer
    désactiver exécuter faire faites générer installer laisser lancer mettre modifier mélanger ouvrir redémarrer
    remplacer renouveler restaurer saisir sauvegarder supprimer sélectionner taper tester télécharger utiliser verser
    vérifier
    aktiviere ändere drücke entferne erstelle führe füge gehe gib installiere klicke konfiguriere kopiere lade lege
    lösche nimm öffne prüfe setze speichere starte stelle trage wähle wechsle
    abra abre abrir activa agrega agregar añade añadir borra cambia comprueba configura configurar copia crea crear
    deja descarga ejecuta ejecutar ejecute elige elimina escribe guarda haga haz instala instalar instale introduce
    mezcla pon pulsa reinicia revisa selecciona usa verifica
    adicione clique crie criar digite escolha executar reinicie rode salve selecione verifique
    aggiungi apri avvia clicca controlla esegui inserisci installa riavvia salva scarica scegli seleziona
    dodaj kliknij otwórz pobierz przejdź skonfiguruj skopiuj sprawdź ustaw usuń utwórz uruchom użyj wejdź wklej włącz
    wpisz wybierz wyjmij wykonaj wyłącz wymieszaj włóż zainstaluj zaloguj zamknij zapisz zatrzymaj zmień zrestartuj zrób
    installeer klik kies maak voeg voer controleer
    включить выбрать выполнить добавить запустить настроить обновить открыть проверить скачать создать удалить
    установить
    """.split()
)
# Each with the English word that stands for it in a skill's name.
CHINESE = dict(
    pair.split(":")
    for pair in """
    安装:install 安裝:install 配置:configure 设置:set-up 設定:set-up 設置:set-up 搭建:set-up 部署:deploy 创建:create
    建立:create 新建:create 制作:make 生成:generate 构建:build 编译:compile 打包:package 发布:publish 备份:back-up
    備份:back-up 恢复:restore 还原:restore 迁移:migrate 升级:upgrade 更新:update 删除:delete 刪除:delete 清理:clean-up
    卸载:uninstall 修改:change 更换:change 替换:replace 切换:switch 编辑:edit 添加:add 增加:add 启动:start 啟動:start
    重启:restart 停止:stop 关闭:turn-off 开启:enable 启用:enable 禁用:disable 打开:open 運行:run 运行:run 执行:run
    執行:run 下载:download 下載:download 上传:upload 导入:import 导出:export 复制:copy 移动:move 压缩:compress
    解压:extract 转换:convert 合并:merge 同步:sync 连接:connect 登录:log-in 挂载:mount 扩容:expand 申请:request
    续期:renew 续签:renew 签名:sign 加密:encrypt 检查:check 檢查:check 查看:view 查找:find 排查:troubleshoot
    调试:debug 修复:fix 解决:fix 测试:test 验证:verify 确认:confirm 监控:monitor 重置:reset 回滚:roll-back 撤销:undo
    提交:commit 推送:push 显示:show 管理:manage 初始化:initialise 注册:register 保存:save 使用:use 输入:enter
    輸入:enter 点击:click 點擊:click 选择:choose 選擇:choose 勾选:tick 进入:enter 填写:fill-in 等待:wait 准备:prepare
    加入:add 放入:add 倒入:pour 搅拌:stir 清洗:wash 加热:heat 取出:take-out 整理:organise 审查:review 报销:claim
    搜索:search 转发:forward 重命名:rename 格式化:format 清除:clean-up 移除:remove 统计:count 解密:decrypt
    断开:disconnect 拆下:remove
    """.split()
)
CHINESE_SHORT = "切洗煮炒蒸烤炖焯泡倒撒拧按放加拔插装删盖捞煎腌擦拉拆贴"
CHINESE_NOUNS = dict(
    pair.split(":")
    for pair in """
    服务器:server 数据库:database 虚拟机:vm 虚拟内存:swap 防火墙:firewall 镜像源:mirror 镜像:image 容器:container
    证书:certificate 密钥:key 密码:password 文件夹:folder 文件:files 目录:directory 磁盘:disk 分区:partition 日志:logs
    端口:port 进程:process 域名:domain 代理:proxy 网络:network 网站:website 博客:blog 分支:branch 仓库:repository
    项目:project 环境:environment 集群:cluster 系统:system 用户:user 权限:permissions 远程:remote
    图片:images 视频:video 发票:invoice 内存:memory 空间:space 大小:size 历史:history 代码:code 版本:version 静态:static
    地址:address 网关:gateway 网卡:interface 服务:service 脚本:script 变量:variable 时区:timezone 缓存:cache 索引:index
    查询:query 字符串:string 编码:encoding 公钥:public-key 私钥:private-key 隧道:tunnel 反向:reverse 插件:plugin
    依赖:dependency 标签:tag 模块:module 内核:kernel 硬盘:disk 主机:host 节点:node 会话:session 终端:terminal
    本地:local 定时:schedule 开机:boot 音频:audio 字体:font 邮箱:email 作者:author 冲突:conflict 软件:software
    """.split()
)
